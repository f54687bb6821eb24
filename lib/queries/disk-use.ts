import type { Engine } from "@/lib/store/engine";
import { askEachShard } from "@/lib/store/shards";
import { type Sql, sql } from "@/lib/store/sql";

export interface TableUse {
  /** All rollups count as one table, `rollups`. */
  table: string;
  /** Resent copies count until a merge drops them. */
  rows: number;
  bytes: number;
}

export interface DayUse extends Omit<TableUse, "table"> {
  /** The UTC date of its turns. */
  day: string;
}

export interface Disk {
  free_bytes: number;
  total_bytes: number;
}

const ACTIVE = sql`FROM system.parts WHERE database = currentDatabase() AND active`;

async function sumParts(engine: Engine, statement: Sql): Promise<[string, Omit<TableUse, "table">][]> {
  const sums = new Map<string, Omit<TableUse, "table">>();
  for (const { key, rows, bytes } of await askEachShard<{ key: string; rows: number; bytes: number }>(
    engine,
    statement,
  )) {
    const sum = sums.get(key) ?? { rows: 0, bytes: 0 };
    sums.set(key, { rows: sum.rows + rows, bytes: sum.bytes + bytes });
  }
  return [...sums];
}

/** Largest first. */
export async function sizeByTable(engine: Engine): Promise<TableUse[]> {
  const sums = await sumParts(
    engine,
    sql`SELECT if(startsWith(table, 'rollup_'), 'rollups', table) AS key, sum(rows) AS rows, sum(bytes_on_disk) AS bytes
      ${ACTIVE} AND table != 'migrations' GROUP BY key`,
  );
  return sums.map(([table, use]) => ({ table, ...use })).sort((a, b) => b.bytes - a.bytes);
}

/** Of the raw turns, oldest first. */
export async function sizeByDay(engine: Engine): Promise<DayUse[]> {
  const sums = await sumParts(
    engine,
    sql`SELECT partition AS key, sum(rows) AS rows, sum(bytes_on_disk) AS bytes ${ACTIVE} AND table = 'turns' GROUP BY key`,
  );
  return sums.map(([day, use]) => ({ day, ...use })).sort((a, b) => a.day.localeCompare(b.day));
}

/** The disk under the records, for each shard. */
export function disksOf(engine: Engine): Promise<Disk[]> {
  return askEachShard(
    engine,
    sql`SELECT free_space AS free_bytes, total_space AS total_bytes FROM system.disks WHERE name = 'default'`,
  );
}
