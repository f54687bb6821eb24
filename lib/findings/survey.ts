import type { Dataset, Selection } from "@/lib/queries/dataset";
import { type Fault, faults } from "@/lib/queries/findings/faults";
import { pulses, SITE_FIELDS, type Site, type SitePulse } from "@/lib/queries/findings/pulse";
import type { Timeline } from "@/lib/queries/findings/timeline";
import type { Traffic } from "./course";
import type { RejectedRecords } from "./evaluation/rejected-records";
import { added, groupsOf } from "./rates";
import type { Thresholds } from "./thresholds";

/** One site's traffic, and what went wrong in it. */
export interface Scene extends SitePulse {
  faults: Fault[];
}

/** What detectors are told, besides the records. */
export interface Given {
  thresholds: Thresholds;
  rejected: readonly RejectedRecords[];
  now: number;
}

/** What the detectors look at. Each reading is made once, when first asked for, and shared by all. */
export interface Survey extends Given {
  data: Dataset;
  selection: Selection;
  timeline: Timeline;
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
export function scenesAt<Placed extends { site: Site }>(all: readonly Placed[], where: Partial<Site>): Placed[] {
  return all.filter(({ site }) => SITE_FIELDS.every((name) => (where[name] ?? site[name]) === site[name]));
}

export function sameSite(a: Site, b: Site): boolean {
  return SITE_FIELDS.every((name) => a[name] === b[name]);
}

/** The traffic of several scenes as that of one. */
export function trafficOf(all: readonly Scene[]): Traffic {
  const pulses = all.map((scene) => scene.pulse);
  const each = (figure: (bucket: number) => number): number[] => (pulses[0]?.turns ?? []).map((_, at) => figure(at));
  const times = (name: "first_ts" | "last_ts", at: number): number[] =>
    pulses.flatMap((pulse) => pulse[name][at] || []);
  return {
    total: added(pulses.map((pulse) => pulse.turns)),
    first_ts: each((at) => times("first_ts", at).reduce((a, b) => Math.min(a || b, b), 0)),
    last_ts: each((at) => times("last_ts", at).reduce((a, b) => Math.max(a, b), 0)),
  };
}

/** The scenes of one service in one env. */
export interface Service {
  where: Pick<Site, "env" | "service">;
  members: Scene[];
}

export function servicesOf(all: readonly Scene[]): Service[] {
  return groupsOf(all, ({ site }) => [site.env, site.service]).map((members) => {
    return { where: { env: members[0].site.env, service: members[0].site.service }, members };
  });
}

/** Looks things up by service, so that a fleet of thousands is not searched once for each. */
export function byService<Placed extends { site: { service: string } }>(
  all: readonly Placed[],
): (service: string) => Placed[] {
  const groups = new Map(groupsOf(all, ({ site }) => site.service).map((group) => [group[0].site.service, group]));
  return (service) => groups.get(service) ?? [];
}
