import type { Engine } from "./engine";
import type { Column } from "./native-block";
import { askEachShard, onEachShard } from "./shards";
import { identifier, sql } from "./sql";

export interface RecordTable {
  name: string;
  columns: Column[];
}

/** Every table whose rows cannot be made again. The engine is asked, so a new table cannot be forgotten. */
export async function recordTables(engine: Engine): Promise<RecordTable[]> {
  const found = await askEachShard<{ name: string }>(
    engine,
    sql`SELECT name FROM system.tables WHERE database = currentDatabase() AND endsWith(engine, 'MergeTree')
      AND NOT startsWith(name, 'rollup_') AND name != 'migrations'`,
  );
  const names = [...new Set(found.map(({ name }) => name))].sort();
  return Promise.all(
    names.map(async (name) => ({
      name,
      columns: (await engine.query<Column>(sql`DESCRIBE ${identifier(name)}`)).data,
    })),
  );
}

export function hasColumn({ columns }: RecordTable, name: string): boolean {
  return columns.some((column) => column.name === name);
}

/** A resent record counts once. */
export async function countRows(engine: Engine, table: string): Promise<number> {
  const { data } = await engine.query<{ rows: number }>(
    sql`SELECT count() AS rows FROM ${identifier(table)} SETTINGS final = 1`,
  );
  return data[0]?.rows ?? 0;
}

export function emptyTable(engine: Engine, table: string): Promise<void> {
  return onEachShard(engine, sql`TRUNCATE TABLE ${identifier(table)} SETTINGS max_table_size_to_drop = 0`);
}
