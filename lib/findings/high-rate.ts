import type { ServiceCompleteness } from "@/lib/queries/completeness";
import type { TruncationFigures } from "@/lib/queries/truncation";
import { CLEAR, sumOf, surprise } from "./rates";
import { type AllThresholds, thresholdsFor } from "./thresholds";

export interface HighRate {
  name: "error_rate" | "truncation_rate" | "empty_rate";
  rate: number;
  threshold: number;
}

/**
 * A rate over a whole selection that is clearly above its threshold, whether or not any finding is open.
 * Where `services` have thresholds of their own, each counts by its share of the turns.
 */
export function findHighRate(
  total: TruncationFigures,
  services: readonly Pick<ServiceCompleteness, "service" | "turns">[],
  thresholds: AllThresholds,
): HighRate | undefined {
  const { general } = thresholds;
  const { truncated, starved, empty } = total.judged_outcomes;
  const counts = [
    ["error_rate", total.failed_calls, total.calls],
    ["truncation_rate", truncated + starved, total.judged],
    ["empty_rate", empty, total.judged_with_text_length],
  ] as const;
  return counts.flatMap(([name, bad, all]) => {
    const allowed = sumOf(
      services,
      ({ service, turns }) => turns * (thresholdsFor(thresholds, service)[name] - general[name]),
    );
    const threshold = general[name] + allowed / total.turns;
    const isHigh = bad >= general.least_turns && bad > all * threshold && surprise(bad, all, threshold) >= CLEAR;
    return isHigh ? { name, rate: bad / all, threshold } : [];
  })[0];
}
