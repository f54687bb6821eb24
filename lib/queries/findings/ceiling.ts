import type { Filters } from "@/lib/records/dimensions";
import { BROKEN_OUTCOMES } from "@/lib/records/outcome";
import { matching } from "@/lib/store/filters";
import { IS_OFF_CAP, IS_RATED } from "@/lib/store/rollups/symptoms";
import { allOf, during, EPOCH_MS, type Sql, sql } from "@/lib/store/sql";
import type { Span } from "@/lib/time/units";
import type { Dataset } from "../dataset";
import { bucketIndexes, bucketStart, type Timeline } from "./timeline";

/** How many lengths just below a ceiling it is compared with. */
export const NEIGHBOURS = 32;

/** The turns of one bucket that are at a ceiling and off their cap. */
export interface Spike {
  bucket: number;
  turns: number;
  /** Those whose outcome already shows that they broke. */
  broken: number;
  first_ts: number;
  last_ts: number;
  cap: number | null;
  /** Other turns just below the ceiling. */
  neighbours: number;
}

function ratedTurns(place: Filters, span: Span): Sql {
  return sql`turns FINAL WHERE ${allOf([during(span), IS_RATED, matching(place)])}`;
}

/** The turns whose output is exactly `ceiling`, beside the rest. */
export async function pilesAt(
  data: Dataset,
  timeline: Timeline,
  place: Filters,
  span: Span,
  ceiling: number,
): Promise<Spike[]> {
  const piled = sql`ifNull(output_tokens = ${ceiling}, 0) AND ${IS_OFF_CAP}`;
  const answer = await data.engine.query<Spike>(sql`
    SELECT ${bucketStart(timeline, EPOCH_MS)} AS bucket, countIf(${piled}) AS turns,
      countIf(${piled} AND outcome IN ${BROKEN_OUTCOMES}) AS broken,
      minIf(${EPOCH_MS}, ${piled}) AS first_ts, maxIf(${EPOCH_MS}, ${piled}) AS last_ts,
      countIf(output_tokens BETWEEN ${ceiling - NEIGHBOURS} AND ${ceiling - 1}) AS neighbours,
      maxIf(max_output_tokens, ${piled}) AS cap
    FROM ${ratedTurns(place, span)}
    GROUP BY bucket ORDER BY bucket`);
  const indexOf = bucketIndexes(timeline);
  return answer.data.map((row) => ({ ...row, bucket: indexOf(row.bucket) }));
}

/** How many replies had each length. */
export async function countLengths(data: Dataset, place: Filters, span: Span): Promise<Map<number, number>> {
  const answer = await data.engine.query<{ tokens: number; turns: number }>(sql`
    SELECT output_tokens AS tokens, count() AS turns FROM ${ratedTurns(place, span)} AND output_tokens > 0 GROUP BY tokens`);
  return new Map(answer.data.map(({ tokens, turns }) => [tokens, turns]));
}

/** The sessions with the most replies of exactly `ceiling` tokens. */
export async function sessionsAtCeiling(
  data: Dataset,
  place: Filters,
  span: Span,
  ceiling: number,
  most: number,
): Promise<string[]> {
  const answer = await data.engine.query<{ session: string }>(sql`
    SELECT session FROM ${ratedTurns(place, span)} AND output_tokens = ${ceiling} AND session != ''
    GROUP BY session ORDER BY count() DESC, session LIMIT ${most}`);
  return answer.data.map(({ session }) => session);
}
