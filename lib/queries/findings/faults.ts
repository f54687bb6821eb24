import { CUT_OUTCOMES, type Outcome } from "@/lib/records/outcome";
import { rowsOf } from "@/lib/store/rollups/rows";
import { CAP_ROUNDING, FAULTS } from "@/lib/store/rollups/symptoms";
import { type Sql, sql } from "@/lib/store/sql";
import type { Dataset } from "../dataset";
import { IS_RECOVERED, IS_UNDELIVERED, withRetries } from "../retried";
import { type ByService, limitSql } from "./by-service";
import { bucketIndexes, bucketStart, type Timeline } from "./timeline";

/** What cut a reply, or `overflow` for an error. `short` is well below the cap sent, and `uncapped` had none. */
export type Cause = "cap" | "window" | "short" | "uncapped" | "repetition" | "unknown" | "overflow" | "none";

export type CauseLimits = ByService<{ short_cut_share: number; overflow_share: number }>;

/** Turns of one place and bucket that went wrong in the same way. A token count of 0 is unknown. */
export interface Fault {
  place: number;
  bucket: number;
  version: string;
  /** That of the last of them. */
  instance: string;
  outcome: Outcome;
  cause: Cause;
  summary: boolean;
  turns: number;
  /** Those that no retry made good or repeated, and of those, the ones that users paid for. */
  undelivered: number;
  paid: number;
  /** Those after which a retry gave the user a reply. */
  recovered: number;
  first_ts: number;
  last_ts: number;
  /** Medians. */
  cap: number;
  output: number;
  runtime: number;
  /** The quartiles of input plus output. */
  totals: [low: number, high: number];
  outputs_vary: boolean;
  least_input: number;
  output_sum: number;
  reasoning_sum: number;
}

export function causeOf(limits: CauseLimits): Sql {
  return sql`multiIf(
    overflowed AND (runtime = 0 OR input < ${limitSql(limits, "overflow_share")} * runtime), 'overflow',
    outcome NOT IN ${CUT_OUTCOMES}, 'none',
    stop_reason ILIKE 'repetition', 'repetition',
    cap > 0 AND output > 0 AND output + ${CAP_ROUNDING} >= cap, 'cap',
    multiSearchAnyCaseInsensitive(stop_reason, ['context', 'model']) OR (runtime > 0 AND input + output >= 0.99 * runtime), 'window',
    output = 0, 'unknown',
    cap = 0, 'uncapped',
    output < ${limitSql(limits, "short_cut_share")} * cap, 'short',
    'cap')`;
}

export const CAUSE_COLUMNS = ["service", "overflowed", "runtime", "input", "output", "cap", "outcome", "stop_reason"];

export async function faults(data: Dataset, timeline: Timeline, limits: CauseLimits): Promise<Fault[]> {
  const names = [
    "place",
    "time",
    "version",
    "instance",
    "purpose",
    "billing",
    "request",
    "attempt",
    "reasoning",
    "turns",
  ];
  // Each row has its own time, so the buckets need not cut the pieces.
  const rows = sql`(
    SELECT *, ${causeOf(limits)} AS cause FROM ${rowsOf(data, FAULTS, timeline, [...names, ...CAUSE_COLUMNS])}
    WHERE outcome != 'error' OR cause = 'overflow')`;
  const answer = await data.engine.query<Fault>(sql`
    SELECT place, ${bucketStart(timeline, sql`time`)} AS bucket, version, argMax(instance, time) AS instance, outcome, cause,
      toBool(purpose = 'compaction') AS summary, sum(turns) AS turns, sumIf(turns, ${IS_UNDELIVERED}) AS undelivered,
      sumIf(turns, ${IS_UNDELIVERED} AND billing = 'paid') AS paid, sumIf(turns, ${IS_RECOVERED}) AS recovered,
      min(time) AS first_ts, max(time) AS last_ts,
      medianExact(cap) AS cap, medianExact(output) AS output, medianExact(runtime) AS runtime,
      quantilesExact(0.25, 0.75)((input + output) * (input > 0)) AS totals,
      toBool(min(output) < max(output)) AS outputs_vary, min(input) AS least_input,
      sum(output * turns) AS output_sum, sum(reasoning * turns) AS reasoning_sum
    FROM ${withRetries(data, rows)} GROUP BY place, bucket, version, outcome, cause, summary`);
  const indexOf = bucketIndexes(timeline);
  for (const fault of answer.data) fault.bucket = indexOf(fault.bucket);
  return answer.data.sort((a, b) => a.first_ts - b.first_ts);
}
