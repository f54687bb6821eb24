import { HOUR } from "@/lib/time/units";
import type { Engine } from "../engine";
import { deleteRows } from "../shards";
import { identifier, isAmong, sql } from "../sql";
import { ROLLUPS } from "./list";
import { dropOtherRollups, PIECES_TABLE, tableOf } from "./tables";

const PIECES_PER_SWEEP = 10_000;

/** Deletes pieces that were replaced, or never finished, so long ago that no read can still be using them. */
export async function sweepPieces(engine: Engine, now: number): Promise<void> {
  await dropOtherRollups(engine, "earlier");
  const isOld = sql`build < ${(now - HOUR) * 1000}`;
  for (const table of [...ROLLUPS.map(tableOf), PIECES_TABLE]) {
    // A build stays on the list while it is the latest for any table, even another release's.
    const latest = sql`SELECT span, at, max(build) FROM ${identifier(PIECES_TABLE)} ARRAY JOIN tables AS name
      WHERE ${isOld} AND ${table === PIECES_TABLE ? sql`1` : sql`name = ${table}`} GROUP BY span, at, name`;
    const { data } = await engine.query<{ piece: number[] }>(sql`
      SELECT DISTINCT (span, at, build) AS piece FROM ${identifier(table)}
      WHERE ${isOld} AND (span, at, build) NOT IN (${latest}) LIMIT ${PIECES_PER_SWEEP}`);
    const found = data.map(({ piece }) => piece);
    if (found.length > 0) await deleteRows(engine, table, isAmong(["span", "at", "build"], found));
  }
}
