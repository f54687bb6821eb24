import type { Fault } from "@/lib/queries/findings/faults";
import type { WindowRow } from "@/lib/queries/windows/row";
import { type Activity, activities, byService, type Facts, samePlace } from "./facts";
import { windowRows } from "./readings";
import { thresholdsFor } from "./thresholds";

/** The requests of one place that were refused as too long, though its window had room for them. */
export interface EarlyOverflows {
  activity: Activity;
  row: WindowRow | undefined;
  /** Oldest first, each with its window as `runtime`. */
  faults: Fault[];
}

/** By place, for those that have any. */
export async function earlyOverflows(facts: Facts): Promise<Map<number, EarlyOverflows>> {
  const isOverflow = (fault: Fault): boolean => fault.cause === "overflow";
  const places = (await facts.read(activities)).filter(({ faults }) => faults.some(isOverflow));
  const rowsIn = byService(places.length > 0 ? await facts.read(windowRows) : []);
  const found = places.map((activity) => {
    const { place, series } = activity;
    const alike = rowsIn(place.service).filter((row) => samePlace(row.place, place));
    const row = alike.find((candidate) => candidate.smallest_rejected !== null) ?? alike[0];
    const { overflow_share } = thresholdsFor(facts.thresholds, place.service);
    const faults = activity.faults
      .filter(isOverflow)
      // A failed call is often logged without its window.
      .map((fault) => ({ ...fault, runtime: fault.runtime || series.narrowest[fault.bucket] || (row?.runtime ?? 0) }))
      .filter((fault) => fault.least_input < overflow_share * fault.runtime);
    return { activity, row, faults };
  });
  return new Map(found.filter(({ faults }) => faults.length > 0).map((each) => [each.activity.key, each]));
}
