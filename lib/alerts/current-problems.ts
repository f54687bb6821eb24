import { type FindingStores, readProblems } from "@/lib/findings/problems";
import type { Problem } from "@/lib/findings/types";
import type { Dataset } from "@/lib/queries/dataset";
import { DAY, floorTo, MINUTE, NO_END } from "@/lib/time/units";

/** Where the range starts whose problems alerts and metrics tell of: the last 24 hours, as on the overview. */
export function watchedFrom(now: number): number {
  return floorTo(now - DAY, MINUTE);
}

export function currentProblems(stores: FindingStores, data: Dataset, now: number): Promise<Problem[]> {
  return readProblems(stores, data, { from: watchedFrom(now), to: NO_END, filters: {} }, now);
}
