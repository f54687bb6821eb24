import { BROKEN_OUTCOMES } from "@/lib/records/outcome";
import type { Proportion } from "@/lib/statistics/proportions";
import type { FailureOutcome } from "./incidents/failures";
import type { TruncationFigures } from "./truncation";

export function brokenShare({
  judged,
  judged_outcomes,
}: Pick<TruncationFigures, "judged" | "judged_outcomes">): Proportion {
  const broken = Object.entries(judged_outcomes).filter(([name]) =>
    BROKEN_OUTCOMES.some((outcome) => outcome === name),
  );
  return { part: broken.reduce((total, [, turns]) => total + turns, 0), whole: judged };
}

export type FailureCounts = Pick<TruncationFigures, "calls" | "failed_calls" | "judged" | "judged_refusals">;

export function failureShare(counts: FailureCounts, outcome: FailureOutcome): Proportion {
  return outcome === "error"
    ? { part: counts.failed_calls, whole: counts.calls }
    : { part: counts.judged_refusals, whole: counts.judged };
}
