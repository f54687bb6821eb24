import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { DAY, iso, MINUTE } from "@/lib/time/units";
import type { Engine } from "./engine";
import { parseJournalName } from "./journal-files";
import { PIECES_TABLE } from "./rollups/tables";
import { askEachShard, deleteRows, shardsOf } from "./shards";
import { anyOf, identifier, type Sql, sql } from "./sql";

export interface Loss {
  /** A UTC day, a month for a table that is kept by month, or null if that is not known. */
  day: string | null;
  /** At most this many, since resends are among them. Null if the count is damaged too, or on another machine. */
  records: number | null;
}

/** A file or a part's folder that was set aside. It is listed for as long as it lies there. */
export interface Damage {
  file: string;
  table: string;
  /** On a cluster, whose disk it is on, from 1. */
  shard: number | null;
  /** Empty where the rows can be made again. */
  lost: Loss[];
}

/** Where damaged journal files go. The engine keeps damaged parts in each table's folder `detached`. */
export function damagedFolder(dataDir: string): string {
  return join(dataDir, "damaged");
}

const UNKNOWN_LOSS: Loss = { day: null, records: null };
const DAMAGED_PARTS = sql`system.detached_parts WHERE database = currentDatabase()`;
const IS_BROKEN = sql`startsWith(ifNull(reason, ''), 'broken')`;

/** `setAsideCorruptParts` detaches with no reason. On a server, that is an operator's own doing. */
const IS_BROKEN_OR_DETACHED = sql`(${IS_BROKEN} OR reason = '')`;

async function listJournalFiles(folder: string): Promise<Damage[]> {
  const names = await readdir(folder).catch((error: NodeJS.ErrnoException) => {
    if (error.code === "ENOENT") return [];
    throw error;
  });
  return names.sort().flatMap((name) => {
    const named = parseJournalName(name);
    if (!named) return [];
    const lost = Array.from(named.days, ([day, records]) => ({ day: iso(day * DAY).slice(0, 10), records }));
    lost.sort((a, b) => a.day.localeCompare(b.day));
    return { file: join(folder, name), table: named.table, shard: null, lost: lost.length > 0 ? lost : [UNKNOWN_LOSS] };
  });
}

async function countRowsIn(part: string): Promise<number | null> {
  const text = await readFile(join(part, "count.txt"), "utf8").catch(() => "");
  return /^\d+$/.test(text) ? Number(text) : null;
}

function dayOfPartition(partition: string | null): string | null {
  return (
    /^(\d{4})(\d\d)(\d\d)?$/
      .exec(partition ?? "")
      ?.slice(1)
      .filter(Boolean)
      .join("-") ?? null
  );
}

function canBeMadeAgain(table: string): boolean {
  return table.startsWith("rollup_") || table === "migrations";
}

async function listParts(engine: Engine, shard: number | null, isEmbedded: boolean): Promise<Damage[]> {
  const { data } = await engine.query<{ table: string; path: string; partition_id: string | null }>(sql`
    SELECT table, path, partition_id FROM ${DAMAGED_PARTS} AND ${isEmbedded ? IS_BROKEN_OR_DETACHED : IS_BROKEN}
    ORDER BY table, name`);
  return Array.fromAsync(data, async ({ table, path, partition_id }) => {
    const loss = { day: dayOfPartition(partition_id), records: isEmbedded ? await countRowsIn(path) : null };
    return { file: path, table, shard, lost: canBeMadeAgain(table) ? [] : [loss] };
  });
}

/** Everything that has been set aside. `dataDir` is given for the embedded engine alone. */
export async function listDamage(engine: Engine, dataDir: string | undefined): Promise<Damage[]> {
  const lists = await Promise.all([
    dataDir ? listJournalFiles(damagedFolder(dataDir)) : [],
    ...shardsOf(engine).map((shard, index) => listParts(shard, engine.cluster ? index + 1 : null, !!dataDir)),
  ]);
  return lists.flat();
}

/** Pieces that may have had rows in a damaged part would give low figures. Once unlisted, they are built again. */
export async function unlistDamagedPieces(engine: Engine): Promise<void> {
  const parts = await askEachShard<{ partition_id: string | null; written: number }>(
    engine,
    sql`SELECT partition_id, toUnixTimestamp(modification_time) AS written
      FROM ${DAMAGED_PARTS} AND ${IS_BROKEN_OR_DETACHED} AND startsWith(table, 'rollup_') AND table != ${PIECES_TABLE}`,
  );
  if (parts.length === 0) return;
  const isAffected = anyOf(
    parts.map(({ partition_id, written }): Sql => {
      // A part holds only builds that began before it was written. The minute allows for two machines' clocks.
      const isEarlier = sql`build < ${(written * 1000 + MINUTE) * 1000}`;
      const [, span, month] = /^(\d+)-(\d{6})$/.exec(partition_id ?? "") ?? [];
      return span && month ? sql`${isEarlier} AND span = ${Number(span)} AND _partition_id = ${month}` : isEarlier;
    }),
  );
  const { data } = await engine.query(sql`SELECT 1 FROM ${identifier(PIECES_TABLE)} WHERE ${isAffected} LIMIT 1`);
  if (data.length > 0) await deleteRows(engine, PIECES_TABLE, isAffected);
}
