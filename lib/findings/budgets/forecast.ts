import { HOUR } from "@/lib/time/units";
import { sum } from "../rates";

// Time here is counted in hours, and every list holds the dollars of one hour after another.

const DAY = 24;
const WEEK = 7 * DAY;

/** A forecast goes by this much of the past, in milliseconds. */
export const FORECAST_PAST = 2 * WEEK * HOUR;

/** With less of a past, one busy hour cannot be told from the usual. */
export const LEAST_HOURS = 6;

/** Spend above the usual for this many hours in a row is expected to last until midnight. */
const LASTING_HOURS = 3;

export interface Forecast {
  /** What an hour is expected to cost. The current one is 0 hours ahead. */
  expected(ahead: number): number;
  /** The same at the low end, from which a warning is raised. */
  atLeast(ahead: number): number;
}

const average = (values: readonly number[]): number => sum(values) / Math.max(1, values.length);

/** The hours that are at the same time of day as `hour`, but for those that `isLeftOut`. */
function sameTimeOfDay(past: readonly number[], hour: number, isLeftOut: (hour: number) => boolean): number[] {
  const values: number[] = [];
  for (let at = hour % DAY; at < past.length; at += DAY) if (!isLeftOut(at)) values.push(past[at] ?? 0);
  return values;
}

/**
 * Lowers the dearest 24 hours of the last week to the most that those hours cost on any other day. So a spike is not
 * expected again, while a weekly job is. In a past of under three days, a third of it stands in for the 24 hours.
 */
function withoutSpike(past: readonly number[]): readonly number[] {
  const length = Math.min(DAY, Math.floor(past.length / 3));
  let [first, dearest] = [0, -1];
  for (let start = Math.max(0, past.length - WEEK); start + length <= past.length; start++) {
    const cost = sum(past, start, start + length - 1);
    if (cost > dearest) [first, dearest] = [start, cost];
  }
  const isInside = (hour: number): boolean => hour >= first && hour < first + length;
  const caps = Array.from({ length }, (_, offset) => {
    const alike = sameTimeOfDay(past, first + offset, isInside);
    return Math.max(...(alike.length > 0 ? alike : past.filter((_, hour) => !isInside(hour))));
  });
  if (dearest <= sum(caps)) return past;
  return past.map((usd, hour) => Math.min(usd, caps[hour - first] ?? usd));
}

/** What repeats from now on: the last week or, until there is one, an average day. */
function findRhythm(past: readonly number[]): readonly number[] {
  if (past.length >= WEEK) return past.slice(-WEEK);
  return Array.from({ length: DAY }, (_, ahead) => {
    const alike = sameTimeOfDay(past, past.length + ahead, () => false);
    return average(alike.length > 0 ? alike : past);
  });
}

/** How much more an hour cost than a week before and an average day or, in the first week, than on any day. */
function measureExcess(past: readonly number[], hour: number, usd: number): number {
  const earlier = sameTimeOfDay(past, hour, (other) => other >= hour);
  if (earlier.length === 0) return 0;
  return Math.max(0, usd - Math.max(past[hour - WEEK] ?? Math.max(...earlier), average(earlier)));
}

/** The share of the rhythm that can be counted on. */
function measureTrust(past: readonly number[]): number {
  const { length } = past;
  // The hours and weekdays that have not been seen yet may be a night or a weekend.
  const seen = Math.min(1, length / DAY) * Math.min(0.85, Math.max(0.5, length / WEEK));
  const weekBefore = length >= WEEK + DAY ? sum(past, length - WEEK - DAY, length - WEEK - 1) : 0;
  return weekBefore > 0 ? seen * Math.min(1, sum(past, length - DAY) / weekBefore) : seen;
}

/**
 * Looks ahead from the hour `now` of a list that runs from some midnight to the period's end. It is undefined while
 * there is too little to go by. More spend in the current hour never lowers it, so a warning that is raised early in an
 * hour stands at its end.
 */
export function forecastFrom(hours: readonly number[], now: number): Forecast | undefined {
  const recent = hours.slice(Math.max(0, now - 2 * WEEK), now);
  const first = recent.findIndex((usd) => usd > 0);
  if (first < 0 || recent.length - first < LEAST_HOURS) return undefined;
  const past = recent.slice(first);

  const rhythm = findRhythm(withoutSpike(past));
  const trust = measureTrust(past);
  const lastHours = past.slice(-LASTING_HOURS);
  const excess = Math.min(...lastHours.map((usd, at) => measureExcess(past, past.length - LASTING_HOURS + at, usd)));
  const stillExcess = Math.min(excess, measureExcess(past, past.length, hours[now] ?? 0));
  const usual = (ahead: number): number => rhythm[ahead % rhythm.length] ?? 0;
  const isToday = (ahead: number): boolean => (now % DAY) + ahead < DAY;
  // With days to go, a few dear hours say little of where the period will end.
  const isLastDay = hours.length - now <= DAY;
  return {
    expected: (ahead) => usual(ahead) + (isToday(ahead) ? excess : 0),
    atLeast: (ahead) => trust * usual(ahead) + (isLastDay ? stillExcess / 2 : 0),
  };
}
