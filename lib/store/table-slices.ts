import { NO_END, type Span } from "@/lib/time/units";
import type { Engine } from "./engine";
import { askEachShard } from "./shards";
import { during, EPOCH_MS, identifier, type Sql, sql } from "./sql";
import { hasColumn, type RecordTable } from "./table-list";

const MOST_ROWS = 100_000;
const MOST_BYTES = 64 * 2 ** 20;
const MOST_BRANCHES = 32;

/** Fewer where rows are wide, so that a slice always fits in memory. */
async function rowsPerSlice(engine: Engine, table: string): Promise<number> {
  const shards = await askEachShard<{ width: number }>(
    engine,
    sql`SELECT max(data_uncompressed_bytes / rows) AS width FROM system.parts
      WHERE database = currentDatabase() AND table = ${table} AND active AND rows >= 100`,
  );
  return Math.min(MOST_ROWS, Math.ceil(MOST_BYTES / Math.max(1, ...shards.map(({ width }) => width))));
}

/** Conditions that share out `rows` rows which time cannot tell apart. */
function* byHash(table: RecordTable, rows: number, limit: number): Generator<Sql> {
  const shares = Math.ceil(rows / limit);
  const identity = hasColumn(table, "id") ? sql`id` : sql`toString(tuple(*))`;
  for (let share = 0; share < shares; share++) yield sql`sipHash64(${identity}) % ${shares} = ${share}`;
}

/** Each span is counted just before it is read, since a backfill may have filled it meanwhile. */
async function* byTime(engine: Engine, table: RecordTable, span: Span, limit: number): AsyncGenerator<Sql> {
  const { data } = await engine.query<Span & { rows: number }>(sql`
    SELECT count() AS rows, min(${EPOCH_MS}) AS "from", max(${EPOCH_MS}) + 1 AS "to"
    FROM ${identifier(table.name)} WHERE ${during(span)}`);
  const [found] = data;
  if (!found?.rows) return;
  if (found.rows <= limit) {
    yield during(found);
  } else if (found.to - found.from === 1) {
    for (const share of byHash(table, found.rows, limit)) yield sql`${during(found)} AND ${share}`;
  } else {
    const step = Math.ceil((found.to - found.from) / Math.min(MOST_BRANCHES, Math.ceil((1.25 * found.rows) / limit)));
    for (let from = found.from; from < found.to; from += step) {
      yield* byTime(engine, table, { from, to: Math.min(from + step, found.to) }, limit);
    }
  }
}

async function* conditionsOf(engine: Engine, table: RecordTable, limit: number): AsyncGenerator<Sql> {
  if (hasColumn(table, "ts")) return yield* byTime(engine, table, { from: 0, to: NO_END }, limit);
  const { data } = await engine.query<{ rows: number }>(sql`SELECT count() AS rows FROM ${identifier(table.name)}`);
  yield* byHash(table, data[0]?.rows ?? 0, limit);
}

/**
 * A table as Parquet files. They are cut by key and never by position, so whatever writes and merges go on,
 * each row that was there at the start is in exactly one of them.
 */
export async function* slicesOf(engine: Engine, table: RecordTable, mostRows?: number): AsyncGenerator<Uint8Array> {
  for await (const condition of conditionsOf(engine, table, mostRows ?? (await rowsPerSlice(engine, table.name)))) {
    yield await engine.parquet(sql`SELECT * FROM ${identifier(table.name)} WHERE ${condition}
      SETTINGS final = 1, output_format_parquet_write_bloom_filter = 0`);
  }
}
