import type { Kind } from "@/lib/findings/kinds";
import { DEFAULT_THRESHOLDS } from "@/lib/findings/thresholds";
import type { Dataset, Selection } from "@/lib/queries/dataset";
import { type FailureCounts, failureShare } from "@/lib/queries/fault-shares";
import { FAILURE_OUTCOMES, type FailureOutcome, type Failures, readFailures } from "@/lib/queries/incidents/failures";
import { type Proportion, trendOf } from "@/lib/statistics/proportions";

export interface FailureFigures extends Failures {
  outcome: FailureOutcome;
  /** The same length of time, just before. */
  baseline: Proportion;
  /** Most traffic has a trickle of errors and refusals, which is not what its incidents are about. */
  stands_out: boolean;
}

/** Those that stand out and outnumber the broken turns, commonest first. */
export function findLeading(failures: readonly FailureFigures[], brokenTurns: number): FailureFigures[] {
  return failures
    .filter(({ stands_out, turns }) => stands_out && turns > brokenTurns)
    .sort((a, b) => b.turns - a.turns);
}

const KINDS: Record<FailureOutcome, Kind> = { error: "errors", filtered: "refusals" };

interface Circumstances {
  during: FailureCounts;
  before: FailureCounts;
  findings: readonly { kind: Kind }[];
}

/** The errors and the refusals of a range, each only if there were any. */
export async function readFailureFigures(
  data: Dataset,
  selection: Selection,
  { during, before, findings }: Circumstances,
): Promise<FailureFigures[]> {
  const all: FailureFigures[] = [];
  for (const outcome of FAILURE_OUTCOMES) {
    const [share, baseline] = [failureShare(during, outcome), failureShare(before, outcome)];
    if (share.part === 0) continue;
    const stands_out =
      findings.some(({ kind }) => kind === KINDS[outcome]) ||
      trendOf(baseline, share) === "rose" ||
      (share.part >= DEFAULT_THRESHOLDS.error_rate * share.whole && (outcome === "error" || baseline.whole === 0));
    all.push({ outcome, baseline, stands_out, ...(await readFailures(data, selection, outcome)) });
  }
  return all;
}
