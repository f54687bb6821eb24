import type { OwnPrice } from "@/lib/pricing/own-price";
import type { Dataset } from "@/lib/queries/dataset";
import { PAST } from "@/lib/queries/findings/timeline";
import type { Filters } from "@/lib/records/dimensions";
import type { Snapshot } from "@/lib/store/snapshot";
import { DAY, floorTo, HOUR } from "@/lib/time/units";
import type { Episode } from "../episodes/episode";
import type { Given } from "../facts";
import { BUDGET_DETECTORS, type DetectorName } from "./detectors";
import { type Evaluation, evaluate } from "./evaluate";
import type { Told } from "./news";

// History is judged in calendar weeks, so what is found depends on the records alone and never on who asks, or when.

export const WEEK = 7 * DAY;
const FIRST_MONDAY = 4 * DAY;

/** Each week is judged with the day before it, so that no fault falls between two. */
export const OVERLAP = DAY;

/** An episode that began before that is judged again whole, but from no further back than this. */
const LONGEST_LOOK_BACK = 4 * WEEK;

/** How long before a week a turn can change what is found in it. */
export const REACH = LONGEST_LOOK_BACK + PAST;

/** The Monday, at midnight UTC, of the week that holds `time`. */
export function weekStart(time: number): number {
  return floorTo(time - FIRST_MONDAY, WEEK) + FIRST_MONDAY;
}

/** An episode that began before a week's overlap and runs on into it. */
export interface LongEpisode {
  findingId: string;
  detector: DetectorName;
  service: string;
  from: number;
}

/** All that judging a week takes besides the records. It is plain data, which another thread can be sent. */
export interface WeekRequest {
  start: number;
  filters: Filters;
  detectors: readonly DetectorName[];
  carried: readonly LongEpisode[];
  prices: readonly OwnPrice[];
  given: Given;
  /** Makes it an urgent look, which judges only the last day, and answers only what is news beside this. */
  told?: Told;
}

export type WeekEvaluator = (request: WeekRequest) => Promise<Evaluation>;

function reachesInto(start: number, { resolvedAt, lastSeen }: Episode): boolean {
  return resolvedAt === null || Math.max(resolvedAt, lastSeen) >= start;
}

/** Those of the episodes that the week which begins at `start` cannot see whole. Notes are not worth a second look. */
export function longEpisodes(episodes: readonly Episode[], start: number): LongEpisode[] {
  return episodes.flatMap((episode) => {
    const { findingId, detector, where, severity, onset, span, lastSeen } = episode;
    const from = Math.min(span.from, onset.at === null ? span.from : Date.parse(onset.at));
    const isLong = from < start - OVERLAP && lastSeen >= start - LONGEST_LOOK_BACK;
    if (BUDGET_DETECTORS.includes(detector)) return [];
    if (!isLong || severity === "info" || !reachesInto(start - OVERLAP, episode)) return [];
    return { findingId, detector, service: where.service, from };
  });
}

/** Judges their findings again from where they began. */
function evaluateWhole(data: Dataset, request: WeekRequest, long: readonly LongEpisode[]): Promise<Evaluation> {
  const { start, filters, given } = request;
  const earliest = long.reduce((time, { from }) => Math.min(time, from), start);
  const from = Math.max(floorTo(earliest, DAY), start - LONGEST_LOOK_BACK);
  const service = [...new Set(long.map((episode) => episode.service))];
  const detectors = [...new Set(long.map((episode) => episode.detector))];
  return evaluate(data, { from, to: start + WEEK, filters: { ...filters, service } }, given, detectors);
}

/** The episodes that reach into one week. */
export async function evaluateWeek(snapshot: Snapshot, request: WeekRequest): Promise<Evaluation> {
  const { start, filters, detectors, carried, prices, given, told } = request;
  const data = { ...snapshot, prices };
  if (told)
    return evaluate(
      data,
      { from: floorTo(given.now - OVERLAP, HOUR), to: start + WEEK, filters },
      given,
      detectors,
      told,
    );
  let { episodes, runs } = await evaluate(data, { from: start - OVERLAP, to: start + WEEK, filters }, given, detectors);

  const long = [...carried, ...longEpisodes(episodes, start)].filter(({ detector }) => detectors.includes(detector));
  if (long.length > 0) {
    const whole = await evaluateWhole(data, request, long);
    const longIds = new Set(long.map(({ findingId }) => findingId));
    const better = whole.episodes.filter(({ findingId }) => longIds.has(findingId));
    const replaced = new Set(better.map(({ findingId }) => findingId));
    episodes = [...episodes.filter(({ findingId }) => !replaced.has(findingId)), ...better];
    runs = runs.map((run) => {
      const second = whole.runs.find(({ detector }) => detector === run.detector);
      if (!second) return run;
      return { ...run, milliseconds: run.milliseconds + second.milliseconds, error: run.error ?? second.error };
    });
  }
  return { episodes: episodes.filter((episode) => reachesInto(start - OVERLAP, episode)), runs };
}
