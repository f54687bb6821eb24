import type { Dataset, Selection } from "@/lib/queries/dataset";
import type { Unread } from "@/lib/queries/findings/candidates";
import { type Fault, faults } from "@/lib/queries/findings/faults";
import { PLACE_FIELDS, type Place, type PlaceSeries, readSeries, type Series } from "@/lib/queries/findings/series";
import type { Timeline } from "@/lib/queries/findings/timeline";
import type { Budget } from "@/lib/settings/budgets";
import type { RejectedRecords } from "./evaluation/rejected-records";
import type { Traffic } from "./history";
import { groupsOf } from "./rates";
import type { AllThresholds } from "./thresholds";

/** One place's traffic, and what went wrong in it. */
export interface Activity extends PlaceSeries {
  faults: Fault[];
}

/** What detectors are told, besides the records. */
export interface Given {
  thresholds: AllThresholds;
  budgets: readonly Budget[];
  rejected: readonly RejectedRecords[];
  now: number;
}

/** What one detector has to say besides its detections. */
export interface Remarks {
  /** Where and when it had more candidates than it could read. */
  unread: Unread[];
  /** Findings that can no longer hold, whatever an earlier week found. */
  endings: { findingId: string; at: number }[];
}

/** What the detectors look at. Each reading is made once, when first asked for, and shared by all. */
export interface Facts extends Given {
  data: Dataset;
  selection: Selection;
  timeline: Timeline;
  remarks: Remarks;
  read<Reading>(reader: Reader<Reading>): Promise<Reading>;
}

export type Reader<Reading> = (facts: Facts) => Promise<Reading>;

export function gatherFacts(given: Omit<Facts, "read" | "remarks">): Facts {
  const readings = new Map<Reader<unknown>, Promise<unknown>>();
  const facts: Facts = {
    ...given,
    remarks: { unread: [], endings: [] },
    read<Reading>(reader: Reader<Reading>) {
      if (!readings.has(reader)) readings.set(reader, reader(facts));
      return readings.get(reader) as Promise<Reading>;
    },
  };
  return facts;
}

export async function activities({ data, timeline, thresholds, now }: Facts): Promise<Activity[]> {
  const [places, all] = await Promise.all([readSeries(data, timeline, now), faults(data, timeline, thresholds)]);
  const byPlace = new Map(groupsOf(all, (fault) => fault.place).map((group) => [group[0].place, group]));
  return places.map((place) => ({ ...place, faults: byPlace.get(place.key) ?? [] }));
}

/** The activities that have every value that `where` names. */
export function activitiesAt<Placed extends { place: Place }>(all: readonly Placed[], where: Partial<Place>): Placed[] {
  return all.filter(({ place }) => PLACE_FIELDS.every((name) => (where[name] ?? place[name]) === place[name]));
}

export function samePlace(a: Place, b: Place): boolean {
  return PLACE_FIELDS.every((name) => a[name] === b[name]);
}

/** The traffic of several activities as that of one. */
export function trafficOf(all: readonly Activity[]): Required<Traffic> {
  const merge = (name: keyof Series, combine: (a: number, b: number) => number): number[] => {
    const merged = (all[0]?.series[name] ?? []).map(() => 0);
    for (const { series } of all) {
      const values = series[name];
      for (let at = 0; at < values.length; at++) if (values[at]) merged[at] = combine(merged[at] ?? 0, values[at] ?? 0);
    }
    return merged;
  };
  return {
    total: merge("turns", (a, b) => a + b),
    first_ts: merge("first_ts", (a, b) => Math.min(a || b, b)),
    last_ts: merge("last_ts", Math.max),
    confirmed_ts: merge("confirmed_ts", Math.max),
  };
}

/** The activities of one service in one env. */
export interface Service {
  where: Pick<Place, "env" | "service">;
  members: Activity[];
}

export function servicesOf(all: readonly Activity[]): Service[] {
  return groupsOf(all, ({ place }) => [place.env, place.service]).map((members) => {
    return { where: { env: members[0].place.env, service: members[0].place.service }, members };
  });
}

/** Looks things up by service, so that a fleet of thousands is not searched once for each. */
export function byService<Placed extends { place: { service: string } }>(
  all: readonly Placed[],
): (service: string) => Placed[] {
  const groups = new Map(groupsOf(all, ({ place }) => place.service).map((group) => [group[0].place.service, group]));
  return (service) => groups.get(service) ?? [];
}
