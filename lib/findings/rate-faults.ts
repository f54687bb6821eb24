import { commonestIn } from "@/lib/queries/findings/commonest";
import type { Cause, Fault } from "@/lib/queries/findings/faults";
import type { Series } from "@/lib/queries/findings/series";
import { spanOfBuckets } from "@/lib/queries/findings/timeline";
import type { AmongFaults } from "@/lib/queries/findings/turn-sets";
import { overlaps } from "@/lib/store/span-tree";
import { count } from "@/lib/text/figures";
import { HOUR, type Span } from "@/lib/time/units";
import type { Where } from "./detection";
import { type Activity, activities, type Facts, type Service, servicesOf, trafficOf } from "./facts";
import { covers } from "./history";
import { commonest, sumOf } from "./rates";
import { type Recurrence, recurrence, type Sought, traceRecurrences } from "./recurrence";
import { type Thresholds, thresholdsFor } from "./thresholds";

export const MOST_SESSIONS = 5;

/** A fault that is judged by its share of the turns. */
export interface RateFault {
  /** Oldest first. */
  faults(activity: Activity): Fault[];
  /** The turns that it is counted among. By default, the judged ones. */
  among?: keyof Series;
  rule(thresholds: Thresholds): Omit<Sought, "faults">;
}

/** An episode at one place, or one too thin for any and so of a whole service in an env. */
export interface RateEpisode extends Recurrence {
  where: Where;
  thresholds: Thresholds;
  span: Span;
  /** The places that have any of its turns. */
  members: Activity[];
  /** Selects its turns among those of their outcomes. */
  turnCount: AmongFaults;
}

function listCauses(faults: readonly Fault[]): Cause[] {
  return [...new Set(faults.map((fault) => fault.cause))].sort();
}

function atPlace(facts: Facts, activity: Activity, thresholds: Thresholds, fault: RateFault): RateEpisode[] {
  const faults = fault.faults(activity);
  if (faults.length === 0) return [];
  const among = activity.series[fault.among ?? "judged_turns"];
  return recurrence(facts, activity, { ...fault.rule(thresholds), faults, among }).map((found) => ({
    ...found,
    where: activity.place,
    thresholds,
    span: spanOfBuckets(facts.timeline, found.history.first, found.history.last),
    members: [activity],
    turnCount: { among: "faults", causes: listCauses(found.faults) },
  }));
}

/** The places and times whose turns these episodes hold, as far as they meet `span`. */
export function listTaken(episodes: readonly RateEpisode[], span: Span): NonNullable<AmongFaults["except"]> {
  return episodes
    .filter((episode) => overlaps(episode.span, span))
    .flatMap((episode) => episode.members.map(({ key }) => ({ ...episode.span, place: key })));
}

/** Whether most of its turns are only the first or last few of the places' own episodes, which then tell it all. */
function isFringe(found: Recurrence, span: Span, own: ReadonlyMap<number, RateEpisode[]>): boolean {
  const around = { from: span.from - HOUR, to: span.to + HOUR };
  const covered = ({ history, span }: RateEpisode): boolean =>
    overlaps(span, around) && (history.resolvedAt === null || found.history.resolvedAt !== null);
  const beside = found.faults.filter(({ place }) => own.get(place)?.some(covered));
  return 2 * sumOf(beside, ({ turns }) => turns) > sumOf(found.faults, ({ turns }) => turns);
}

/** Judges together what the places' own episodes leave of a service's turns. */
function overService(
  facts: Facts,
  { where, members }: Service,
  fault: RateFault,
  own: ReadonlyMap<number, RateEpisode[]>,
): RateEpisode[] {
  const thresholds = thresholdsFor(facts.thresholds, where.service);
  const isFree = (place: number, bucket: number): boolean =>
    !own.get(place)?.some(({ history }) => covers(history, bucket));
  const faults = members.flatMap(fault.faults).filter(({ place, bucket }) => isFree(place, bucket));
  if (members.length < 2 || sumOf(faults, ({ turns }) => turns) < thresholds.least_turns) return [];
  const total = facts.timeline.starts.map(() => 0);
  for (const { key, series } of members) {
    series[fault.among ?? "judged_turns"].forEach((turns, at) => {
      if (turns > 0 && isFree(key, at)) total[at] = (total[at] ?? 0) + turns;
    });
  }
  const sought = { ...fault.rule(thresholds), faults: faults.sort((a, b) => a.first_ts - b.first_ts) };

  return traceRecurrences(facts, thresholds, { ...trafficOf(members), total }, sought).flatMap((found) => {
    // More traffic on one route that always had such a rate lifts the service's, though nothing has got worse.
    if (found.isRise && 2 * (commonest(found.faults, ({ place }) => place)?.turns ?? 0) > found.turns) return [];
    const span = spanOfBuckets(facts.timeline, found.history.first, found.history.last);
    if (isFringe(found, span, own)) return [];
    const places = new Set(found.faults.map(({ place }) => place));
    const except = listTaken([...own.values()].flat(), span);
    const spread = places.size > 1 ? `It is spread thinly over ${count(places.size)} routes or models. ` : "";
    const apart = except.length > 0 ? "Routes and models with a finding of their own are not counted. " : "";
    return {
      ...found,
      advising: (advice: string) => `${spread}${apart}${found.advising(advice)}`,
      where,
      thresholds,
      span,
      members: members.filter(({ key }) => places.has(key)),
      turnCount: { among: "faults" as const, causes: listCauses(found.faults), except },
    };
  });
}

/** Every episode of a fault: those of each place, and those that show only over a service and env. */
export async function findRateEpisodes(facts: Facts, fault: RateFault): Promise<RateEpisode[]> {
  return servicesOf(await facts.read(activities)).flatMap((service) => {
    const thresholds = thresholdsFor(facts.thresholds, service.where.service);
    const own = new Map(service.members.map((member) => [member.key, atPlace(facts, member, thresholds, fault)]));
    return [...[...own.values()].flat(), ...overService(facts, service, fault, own)];
  });
}

/** For each episode, the values of a column that most of its turns have. */
export function readCommonest(
  { data, timeline, thresholds }: Facts,
  episodes: readonly RateEpisode[],
  column: "session" | "error_pattern",
  most: number,
): Promise<{ value: string; turns: number }[][]> {
  const sets = episodes.map(({ turnCount, members, span, faults }) => {
    const outcome = [...new Set(faults.map((fault) => fault.outcome))].sort();
    return { rule: turnCount, places: members, span, filters: { outcome }, limits: thresholds };
  });
  return commonestIn(data, sets, timeline.filters, column, most);
}

/** The episodes, each with the sessions that have the most of its turns. */
export async function withWorstSessions(
  facts: Facts,
  episodes: readonly RateEpisode[],
): Promise<(RateEpisode & { sessions: string[] })[]> {
  const worst = await readCommonest(facts, episodes, "session", MOST_SESSIONS);
  return episodes.map((episode, index) => ({ ...episode, sessions: worst[index]?.map(({ value }) => value) ?? [] }));
}
