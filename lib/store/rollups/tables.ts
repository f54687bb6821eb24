import { hash } from "node:crypto";
import type { Engine } from "../engine";
import { DURABLE } from "../record-tables";
import { onEachShard, shardsOf } from "../shards";
import { aliased, columns, EPOCH_MS, identifier, type Sql, sql, textOf } from "../sql";
import { ROLLUPS } from "./list";
import { DENSE_ROWS, merged, type Rollup, rawColumnsOf } from "./rollup";

const PREFIX = "rollup_";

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
  return sql`ENGINE = MergeTree PARTITION BY (span, ${MONTH}) ORDER BY (span, at, build)
    SETTINGS ${DURABLE}, index_granularity = 2048, default_compression_codec = 'ZSTD(1)'
    EMPTY AS ${piecesOf(rollup, rows, 1, 0)}`;
}

const DEFINITIONS = textOf(ROLLUPS.map((rollup) => [definitionOf(rollup), rollup.finest ?? 0, DENSE_ROWS]));

// Bundlers may re-indent a template, so white space must not count.
const VERSION = hash("sha256", DEFINITIONS.replace(/\s+/g, " ")).slice(0, 8);

export function tableOf(rollup: Rollup): string {
  return `${PREFIX}${VERSION}_${rollup.name}`;
}

/** Lists the finished pieces. A piece is recorded here only after every rollup has its rows. */
export const PIECES_TABLE = `${PREFIX}${VERSION}_pieces`;

/** Creates what is missing of this release's rollups. The list of pieces comes last, so it never names lost rows. */
export async function createRollupTables(engine: Engine): Promise<void> {
  for (const shard of shardsOf(engine)) {
    if ((await rollupTablesOn(shard)).some(({ name }) => name === PIECES_TABLE)) continue;
    for (const rollup of ROLLUPS) {
      await shard.run(sql`CREATE TABLE IF NOT EXISTS ${identifier(tableOf(rollup))} ${definitionOf(rollup)}`);
    }
    await shard.run(sql`
      CREATE TABLE IF NOT EXISTS ${identifier(PIECES_TABLE)} (span UInt32, at Int64, build UInt64, fingerprint UInt64)
      ENGINE = MergeTree PARTITION BY ${MONTH} ORDER BY (span, at, build) SETTINGS ${DURABLE}`);
  }
}

async function rollupTablesOn(shard: Engine): Promise<{ name: string; made: number }[]> {
  const { data } = await shard.query<{ name: string; made: number }>(sql`
    SELECT name, toUnixTimestamp(metadata_modification_time) AS made FROM system.tables
    WHERE database = currentDatabase() AND startsWith(name, ${PREFIX})`);
  return data;
}

/** Drops the rollups of other releases: all, or only those made before this one's, which spares an upgrade under way. */
export async function dropOtherRollups(engine: Engine, which: "all" | "earlier"): Promise<void> {
  const tables = (await Promise.all(shardsOf(engine).map(rollupTablesOn))).flat();
  const ours = tables.find(({ name }) => name === PIECES_TABLE)?.made ?? 0;
  const others = tables.filter(
    ({ name, made }) => !name.startsWith(PREFIX + VERSION) && (which === "all" || made < ours),
  );
  const names = [...new Set(others.map(({ name }) => name))];
  // The lists of pieces go first, on every shard, so that none names rows that are gone.
  for (const name of names.sort((a, b) => Number(b.endsWith("_pieces")) - Number(a.endsWith("_pieces")))) {
    await onEachShard(engine, sql`DROP TABLE IF EXISTS ${identifier(name)} SYNC`);
  }
  if (names.length > 0) await engine.cluster?.distributeTables();
}
