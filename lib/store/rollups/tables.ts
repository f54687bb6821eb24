import { hash } from "node:crypto";
import type { Engine } from "../engine";
import { DURABLE } from "../record-tables";
import { aliased, columns, EPOCH_MS, identifier, type Sql, sql, textOf } from "../sql";
import { ROLLUPS } from "./list";
import { merged, type Rollup, rawColumnsOf } from "./rollup";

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
  return sql`ENGINE = MergeTree PARTITION BY (span, ${MONTH}) ORDER BY (at, build)
    SETTINGS ${DURABLE}, index_granularity = 2048, default_compression_codec = 'ZSTD(1)'
    EMPTY AS ${piecesOf(rollup, rows, 1, 0)}`;
}

const DEFINITIONS = textOf(ROLLUPS.map((rollup) => [definitionOf(rollup), rollup.finest ?? 0]));

// Bundlers may re-indent a template, so white space must not count.
const VERSION = hash("sha256", DEFINITIONS.replace(/\s+/g, " ")).slice(0, 8);

export function tableOf(rollup: Rollup): string {
  return `${PREFIX}${VERSION}_${rollup.name}`;
}

/** Lists the finished pieces. A piece is recorded here only after every rollup has its rows. */
export const PIECES_TABLE = `${PREFIX}${VERSION}_pieces`;

/** Creates this release's rollup tables and drops those of any other. */
export async function createRollupTables(engine: Engine): Promise<void> {
  const { data } = await engine.query<{ name: string }>(sql`SHOW TABLES`);
  const wanted = [PIECES_TABLE, ...ROLLUPS.map(tableOf)];
  const existing = data.map(({ name }) => name).filter((name) => name.startsWith(PREFIX));
  if (existing.length === wanted.length && wanted.every((name) => existing.includes(name))) return;

  // The list of pieces goes first and returns last, so that it never names rows that are gone.
  const pieceListsFirst = existing.sort((a, b) => Number(b.endsWith("_pieces")) - Number(a.endsWith("_pieces")));
  for (const name of pieceListsFirst) await engine.run(sql`DROP TABLE ${identifier(name)} SYNC`);
  for (const rollup of ROLLUPS)
    await engine.run(sql`CREATE TABLE ${identifier(tableOf(rollup))} ${definitionOf(rollup)}`);
  await engine.run(sql`
    CREATE TABLE ${identifier(PIECES_TABLE)} (span UInt32, at Int64, build UInt64, fingerprint UInt64)
    ENGINE = MergeTree PARTITION BY ${MONTH} ORDER BY (span, at, build) SETTINGS ${DURABLE}`);
}
