import type { Dataset } from "@/lib/queries/dataset";
import { type Fault, faults } from "@/lib/queries/findings/faults";
import { pulses, SITE_FIELDS, type Site, type SitePulse } from "@/lib/queries/findings/pulse";
import type { Timeline } from "@/lib/queries/findings/timeline";
import { groupsOf } from "./rates";
import type { Thresholds } from "./thresholds";

/** One site's traffic, and what went wrong in it. */
export interface Scene extends SitePulse {
  faults: Fault[];
}

/** What the detectors look at. Each reading is made once, when first asked for, and shared by all. */
export interface Survey {
  data: Dataset;
  timeline: Timeline;
  thresholds: Thresholds;
  now: number;
  read<Reading>(reader: Reader<Reading>): Promise<Reading>;
}

export type Reader<Reading> = (survey: Survey) => Promise<Reading>;

export function surveyOf(facts: Omit<Survey, "read">): Survey {
  const readings = new Map<Reader<unknown>, Promise<unknown>>();
  const survey: Survey = {
    ...facts,
    read<Reading>(reader: Reader<Reading>) {
      if (!readings.has(reader)) readings.set(reader, reader(survey));
      return readings.get(reader) as Promise<Reading>;
    },
  };
  return survey;
}

export async function scenes({ data, timeline, thresholds }: Survey): Promise<Scene[]> {
  const [sites, all] = await Promise.all([pulses(data, timeline), faults(data, timeline, thresholds)]);
  const bySite = new Map(groupsOf(all, (fault) => fault.site).map((group) => [group[0].site, group]));
  return sites.map((site) => ({ ...site, faults: bySite.get(site.key) ?? [] }));
}

/** The scenes that have every value that `where` names. */
export function scenesAt(all: readonly Scene[], where: Partial<Site>): Scene[] {
  return all.filter(({ site }) => SITE_FIELDS.every((name) => (where[name] ?? site[name]) === site[name]));
}
