import { CUT_OUTCOMES, type Outcome } from "@/lib/records/outcome";
import { CAP_ROUNDING } from "@/lib/store/rollups/symptoms";
import { type Sql, sql } from "@/lib/store/sql";
import type { Dataset } from "../dataset";
import { faultsWithFates, IS_OWED, IS_RECOVERED, IS_UNDELIVERED } from "../fates";
import { type ByService, limitSql } from "./by-service";
import { bucketIndexes, bucketStart, type Timeline } from "./timeline";

/** What cut a reply, or `overflow` for an error. `short` is well below the cap sent, `uncapped` had none, and `nothing` spent no token. */
export type Cause =
  "cap" | "window" | "short" | "uncapped" | "repetition" | "nothing" | "unknown" | "overflow" | "none";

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
  /** Those that no retry made good or repeated, and those that stand for an owed action. */
  undelivered: number;
  paid: number;
  /** Those after which a retry gave the user a reply. */
  recovered: number;
  /** Those that were retries themselves, were refused as too long, and gave their output tokens. */
  retries: number;
  overflowed: number;
  with_output: number;
  /** A few of the user actions that its errors belong to, each as a hash. */
  actions: number[];
  first_ts: number;
  last_ts: number;
  /** Medians. */
  cap: number;
  output: number;
  runtime: number;
  /** The quartiles of input plus output. */
  totals: [low: number, high: number];
  outputs_vary: boolean;
  /** Whether the middle half of them had one length, give or take a few tokens. */
  one_length: boolean;
  longest: number;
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
    output = 0 AND has_output AND reasoning = 0, 'nothing',
    output = 0, 'unknown',
    cap = 0, 'uncapped',
    output < ${limitSql(limits, "short_cut_share")} * cap, 'short',
    'cap')`;
}

export const CAUSE_COLUMNS = [
  "service",
  "overflowed",
  "has_output",
  "reasoning",
  "runtime",
  "input",
  "output",
  "cap",
  "outcome",
  "stop_reason",
];

export const ACTIONS_KEPT = 5;

/** Sizes that differ by a tenth stay apart where a detector compares them with a declared cap or a window. */
const SIZE_CLASS = sql`round(8 * log2(1 + multiIf(cause = 'overflow', input, cause IN ${["cap", "uncapped"]}, output, 0)))`;

export async function faults(data: Dataset, timeline: Timeline, limits: CauseLimits): Promise<Fault[]> {
  const names = ["place", "time", "version", "instance", "purpose", "attempt", "turns"];
  // Each row has its own time, so the buckets need not cut the pieces.
  const rows = sql`(
    SELECT *, ${causeOf(limits)} AS cause FROM ${faultsWithFates(data, timeline, [...names, ...CAUSE_COLUMNS])})`;
  const answer = await data.engine.query<Fault>(sql`
    SELECT place, ${bucketStart(timeline, sql`time`)} AS bucket, version, argMax(instance, time) AS instance, outcome, cause,
      toBool(purpose = 'compaction') AS summary, sum(turns) AS turns, sumIf(turns, ${IS_UNDELIVERED}) AS undelivered,
      sumIf(turns, ${IS_OWED}) AS paid, sumIf(turns, ${IS_RECOVERED}) AS recovered,
      sumIf(turns, attempt > 1) AS retries, sumIf(turns, overflowed) AS overflowed, sumIf(turns, has_output) AS with_output,
      arraySort(groupUniqArrayIf(${ACTIONS_KEPT})(toUInt32(action), outcome = 'error')) AS actions,
      min(time) AS first_ts, max(time) AS last_ts,
      medianExact(cap) AS cap, medianExact(output) AS output, medianExact(runtime) AS runtime,
      quantilesExact(0.25, 0.75)((input + output) * (input > 0)) AS totals,
      toBool(min(output) < max(output)) AS outputs_vary, max(output) AS longest,
      toBool(quantileExact(0.75)(output) - quantileExact(0.25)(output) <= 2) AS one_length, min(input) AS least_input,
      sum(output * turns) AS output_sum, sum(reasoning * turns) AS reasoning_sum
    FROM ${rows} GROUP BY place, bucket, version, outcome, cause, summary, ${SIZE_CLASS}`);
  const indexOf = bucketIndexes(timeline);
  for (const fault of answer.data) fault.bucket = indexOf(fault.bucket);
  return answer.data.sort((a, b) => a.first_ts - b.first_ts);
}
