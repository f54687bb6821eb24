import { NON_CALL_PURPOSES, OUTCOMES, type Outcome } from "@/lib/records/outcome";
import { TOTALS } from "@/lib/store/rollups/definitions";
import { rowsOf } from "@/lib/store/rollups/rows";
import { type Sql, sql } from "@/lib/store/sql";
import { type Breakdown, bucketOf, groupsAnd, type Split, type Sums, share, sumCells } from "./breakdown";
import type { Dataset, Selection } from "./dataset";

const FAULTS = ["truncated", "starved", "empty", "suspect"] as const;
export type Fault = (typeof FAULTS)[number];

export interface TruncationFigures {
  turns: number;
  judged: number;
  outcomes: Record<Outcome, number>;
  truncation_rate: number | null;
  empty_rate: number | null;
  suspect_rate: number | null;
  error_rate: number | null;
  refusal_rate: number | null;
  /** The counts behind the rates. */
  judged_outcomes: Record<Fault, number>;
  judged_with_text_length: number;
  judged_refusals: number;
  calls: number;
  failed_calls: number;
}

function mapOver<Key extends string, Value>(keys: readonly Key[], valueFor: (key: Key) => Value): Record<Key, Value> {
  const entries = {} as Record<Key, Value>;
  for (const key of keys) entries[key] = valueFor(key);
  return entries;
}

type Measure = Outcome | `judged_${Fault}` | "judged" | "with_text_length" | "refusals" | "calls" | "failed";

const IS_CALL = sql`purpose NOT IN ${NON_CALL_PURPOSES}`;

const MEASURES = {
  ...mapOver(OUTCOMES, (outcome) => sql`turns * (outcome = ${outcome})`),
  ...Object.fromEntries(FAULTS.map((fault) => [`judged_${fault}`, sql`turns * (judged AND outcome = ${fault})`])),
  judged: sql`turns * judged`,
  with_text_length: sql`with_text_length * judged`,
  refusals: sql`turns * (judged AND outcome = 'filtered')`,
  calls: sql`turns * (${IS_CALL})`,
  failed: sql`turns * (${IS_CALL} AND outcome = 'error')`,
} as Record<Measure, Sql>;

function figuresOf(sums: Sums<Measure>): TruncationFigures {
  const faults = mapOver(FAULTS, (fault) => sums[`judged_${fault}`]);
  return {
    turns: OUTCOMES.reduce((turns, outcome) => turns + sums[outcome], 0),
    judged: sums.judged,
    outcomes: mapOver(OUTCOMES, (outcome) => sums[outcome]),
    truncation_rate: share(faults.truncated + faults.starved, sums.judged),
    empty_rate: share(faults.empty, sums.with_text_length),
    suspect_rate: share(faults.suspect, sums.judged),
    error_rate: share(sums.failed, sums.calls),
    refusal_rate: share(sums.refusals, sums.judged),
    judged_outcomes: faults,
    judged_with_text_length: sums.with_text_length,
    judged_refusals: sums.refusals,
    calls: sums.calls,
    failed_calls: sums.failed,
  };
}

export async function truncation(
  data: Dataset,
  selection: Selection,
  split: Split,
): Promise<Breakdown<TruncationFigures>> {
  const rows = rowsOf(data, TOTALS, selection, ["outcome", "judged", "purpose", "turns", "with_text_length"], split);
  const keys = groupsAnd(split, "outcome", "judged", "purpose");
  const cells = sql`(
    SELECT ${keys}, ${bucketOf(split)} AS bucket, sum(turns) AS turns, sum(with_text_length) AS with_text_length
    FROM ${rows} GROUP BY ${keys}, bucket)`;
  const faults = sql`turns * (judged AND outcome IN ${FAULTS})`;
  return (await sumCells(data, cells, MEASURES, split, split.worstFirst ? [faults] : [])).present(figuresOf);
}
