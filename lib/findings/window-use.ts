import { anyRule, courseOf } from "./course";
import { roughTimingOf, type Timing } from "./draft";
import type { Scene, Survey } from "./survey";

/** When a site ran on one window. It is known only to the bucket. */
export function timingOfWindow({ timeline, thresholds }: Survey, { pulse }: Scene, window: number): Timing | undefined {
  // Readings of the context are not turns, but they show the window as well.
  const total = pulse.widest.map((widest, bucket) => (widest ? Math.max(1, pulse.turns[bucket] ?? 0) : 0));
  const bad = total.map((turns, bucket) =>
    pulse.narrowest[bucket] === window || pulse.widest[bucket] === window ? turns : 0,
  );
  const course = courseOf({ ...pulse, bad, total }, anyRule(thresholds), timeline.first);

  return course && roughTimingOf(timeline, course, pulse, bad);
}
