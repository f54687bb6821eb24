import type { Filters } from "@/lib/records/dimensions";
import { CUT_OUTCOMES } from "@/lib/records/outcome";
import { matching } from "@/lib/store/filters";
import { IS_OFF_CAP, IS_RATED } from "@/lib/store/rollups/symptoms";
import { allOf, during, EPOCH_MS, sql } from "@/lib/store/sql";
import type { Span } from "@/lib/time/units";
import type { Dataset } from "../dataset";
import { bucketIndexes, bucketStart, type Timeline } from "./timeline";

/** How many lengths just below a ceiling it is compared with. */
export const NEIGHBOURS = 32;

interface PileCounts {
  /** Turns at the ceiling and off their cap, and those of them that were reported as cut. */
  turns: number;
  cut: number;
  first_ts: number;
  last_ts: number;
}

export interface Pile extends PileCounts {
  neighbours: number;
  /** Distinct lengths, counted up to a few. */
  lengths: number;
  cap: number | null;
  buckets: (PileCounts & { bucket: number })[];
}

/** The turns whose output is exactly `ceiling`, beside the rest. */
export async function pileAt(
  data: Dataset,
  timeline: Timeline,
  place: Filters,
  span: Span,
  ceiling: number,
): Promise<Pile | undefined> {
  const piled = sql`ifNull(output_tokens = ${ceiling}, 0) AND ${IS_OFF_CAP}`;
  const answer = await data.engine.query<Omit<Pile, "buckets"> & { bucket: number }>(sql`
    SELECT ${bucketStart(timeline, EPOCH_MS)} AS bucket, countIf(${piled}) AS turns,
      countIf(${piled} AND outcome IN ${CUT_OUTCOMES}) AS cut,
      minIf(${EPOCH_MS}, ${piled}) AS first_ts, maxIf(${EPOCH_MS}, ${piled}) AS last_ts,
      countIf(output_tokens BETWEEN ${ceiling - NEIGHBOURS} AND ${ceiling - 1}) AS neighbours,
      uniqUpTo(10)(output_tokens) AS lengths, maxIf(max_output_tokens, ${piled}) AS cap
    FROM turns FINAL WHERE ${allOf([during(span), IS_RATED, matching({ ...timeline.filters, ...place })])}
    GROUP BY bucket WITH TOTALS`);
  const indexOf = bucketIndexes(timeline);
  return (
    answer.totals && { ...answer.totals, buckets: answer.data.map((row) => ({ ...row, bucket: indexOf(row.bucket) })) }
  );
}
