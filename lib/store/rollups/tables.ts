import { hash } from "node:crypto";
import type { Engine } from "../engine";
import { DURABLE } from "../record-tables";
import { askEachShard, onEachShard, shardsOf } from "../shards";
import { aliased, columns, EPOCH_MS, identifier, type Sql, sql, textOf } from "../sql";
import { ROLLUPS } from "./list";
import { DENSE_ROWS, merged, type Rollup, rawColumnsOf } from "./rollup";

export const ROLLUP_PREFIX = "rollup_";

/** Sums `rows`, which have the rollup's columns and a time `at`, into pieces that are `span` long. Sorted keys take little disk. */
export function piecesOf(rollup: Rollup, rows: Sql, span: number, build: number): Sql {
  const keys = columns(Object.keys(rollup.keys));
  return sql`
    SELECT toUInt32(${span}) AS span, toInt64(start) AS at, toUInt64(${build}) AS build, ${keys}, ${aliased(merged(rollup))}
    FROM ${rows} GROUP BY at - at % ${span} AS start, ${keys} ORDER BY start, ${keys}`;
}

const MONTH = sql`toYYYYMM(toDateTime(intDiv(at, 1000), 'UTC'))`;

function definitionOf(rollup: Rollup): Sql {
  const rows = sql`(SELECT ${EPOCH_MS} AS at, ${aliased(rawColumnsOf(rollup))} FROM turns WHERE ${rollup.where})`;
  const partition = rollup.apartBy ? sql`${MONTH}, ${identifier(rollup.apartBy)}` : MONTH;
  return sql`ENGINE = MergeTree PARTITION BY (span, ${partition}) ORDER BY (span, at, build)
    SETTINGS ${DURABLE}, index_granularity = ${rollup.rowsPerGranule ?? 2048}, default_compression_codec = 'ZSTD(1)'
    EMPTY AS ${piecesOf(rollup, rows, 1, 0)}`;
}

const tableNames = new WeakMap<Rollup, string>();

/** The name holds a version, which is a hash of the rollup's definition. */
export function tableOf(rollup: Rollup): string {
  let name = tableNames.get(rollup);
  if (name === undefined) {
    // Bundlers may re-indent a template, so white space must not count.
    const definition = textOf([definitionOf(rollup), rollup.acrossTurns ?? rollup.finest ?? 0, DENSE_ROWS]).replace(
      /\s+/g,
      " ",
    );
    name = `${ROLLUP_PREFIX}${hash("sha256", definition).slice(0, 8)}_${rollup.name}`;
    tableNames.set(rollup, name);
  }
  return name;
}

/** Lists each finished build of a span, with the `tables` that it wrote. Every release shares it. */
export const PIECES_TABLE = `${ROLLUP_PREFIX}pieces`;

/** When each rollup table was made, in epoch seconds. */
async function storedTables(engine: Engine): Promise<Map<string, number>> {
  const tables = await askEachShard<{ name: string; made: number }>(
    engine,
    sql`SELECT name, toUnixTimestamp(metadata_modification_time) AS made FROM system.tables
      WHERE database = currentDatabase() AND startsWith(name, ${ROLLUP_PREFIX}) AND name != ${PIECES_TABLE}`,
  );
  return new Map(tables.map(({ name, made }) => [name, made]));
}

/** Creates what is missing of this release's rollups. */
export async function createRollupTables(engine: Engine): Promise<void> {
  for (const shard of shardsOf(engine)) {
    await shard.run(sql`CREATE TABLE IF NOT EXISTS ${identifier(PIECES_TABLE)}
      (span UInt32, at Int64, build UInt64, fingerprint UInt64, tables Array(LowCardinality(String)))
      ENGINE = MergeTree PARTITION BY ${MONTH} ORDER BY (span, at, build) SETTINGS ${DURABLE}`);
    const stored = await storedTables(shard);
    for (const rollup of ROLLUPS.filter((each) => !stored.has(tableOf(each)))) {
      await shard.run(sql`CREATE TABLE IF NOT EXISTS ${identifier(tableOf(rollup))} ${definitionOf(rollup)}`);
    }
  }
}

/** Drops the versions of other releases: all, or only those made before this one's, which spares an upgrade under way. */
export async function dropOtherRollups(engine: Engine, which: "all" | "earlier"): Promise<void> {
  const stored = await storedTables(engine);
  const ours = ROLLUPS.map(tableOf);
  const newest = Math.max(...ours.map((name) => stored.get(name) ?? 0));
  const others = [...stored]
    .filter(([name, made]) => !ours.includes(name) && (which === "all" || made < newest))
    .map(([name]) => name);
  if (others.length === 0) return;
  // The list must never name rows that are gone: a later release may bring the same version back.
  await onEachShard(
    engine,
    sql`ALTER TABLE ${identifier(PIECES_TABLE)} UPDATE tables = arrayFilter(name -> name NOT IN ${others}, tables)
      WHERE hasAny(tables, ${others}) SETTINGS mutations_sync = 2`,
  );
  // For the same reason, format 1's own list of pieces goes first.
  for (const name of others.sort((a, b) => Number(b.endsWith("_pieces")) - Number(a.endsWith("_pieces")))) {
    await onEachShard(engine, sql`DROP TABLE IF EXISTS ${identifier(name)} SYNC`);
  }
  await engine.cluster?.distributeTables();
}
