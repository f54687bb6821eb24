import { roughTimingOf, type Timing } from "./detection";
import type { Activity, Facts } from "./facts";
import { anyRule, traceHistory } from "./history";

/** When a place ran on one window. It is known only to the bucket. */
export function timingOfWindow(
  { timeline, thresholds }: Facts,
  { series }: Activity,
  window: number,
): Timing | undefined {
  // Readings of the context are not turns, but they show the window as well.
  const total = series.widest.map((widest, bucket) => (widest ? Math.max(1, series.turns[bucket] ?? 0) : 0));
  const bad = total.map((turns, bucket) =>
    series.narrowest[bucket] === window || series.widest[bucket] === window ? turns : 0,
  );
  const history = traceHistory({ ...series, bad, total }, anyRule(thresholds), timeline.first).at(-1);

  return history && roughTimingOf(timeline, history, series, bad);
}
