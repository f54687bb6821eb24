import { sum } from "../rates";
import type { Hourly } from "./hours";

export const HOURS_IN_DAY = 24;
export const HOURS_IN_WEEK = 7 * HOURS_IN_DAY;
export const EARLIER_DAYS = [1, 2, 3, 4, 5, 6, 7];

/** With fewer turns than this on earlier days, a place has no past. A few trial calls before a launch are none. */
const LEAST_PAST_TURNS = 30;

/** What an hour cost on earlier days. */
export interface Usual {
  typical: number;
  /** The most that is no surprise. */
  ceiling: number;
}

export function median(values: readonly number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return ((sorted[Math.floor(middle)] ?? 0) + (sorted[Math.ceil(middle)] ?? 0)) / 2;
}

/** Nine tenths of a normal distribution lie within this many standard deviations. */
const NORMAL_NINE_TENTHS = 1.645;

/** The standard deviation behind squared errors. The wildest tenth is left out, or an earlier episode would hide the next. */
export function findDeviation(squares: readonly number[]): number {
  const high = squares.toSorted((a, b) => a - b)[Math.floor(0.9 * (squares.length - 1))] ?? 0;
  return Math.sqrt(high) / NORMAL_NINE_TENTHS;
}

/**
 * The highest of the earlier days' figures. With a whole week known, one high day alone was itself a burst and sets no
 * standard, unless it is the same day of the week.
 */
export function findCeiling(days: readonly number[], sameWeekday: number | undefined): number {
  const [highest = 0, second = 0] = days.toSorted((a, b) => b - a);
  return sameWeekday === undefined ? highest : Math.max(second, sameWeekday);
}

/**
 * The same hour on the seven days before the hour `since`, or undefined if the place has no past. The hours on either
 * side count towards the ceiling, since a nightly job drifts and clocks change.
 */
export function findUsual({ usd, firsts }: Hourly, hour: number, since: number): Usual | undefined {
  const sameHour = since + ((hour - since) % HOURS_IN_DAY);
  const oldest = Math.max(0, sameHour - HOURS_IN_WEEK - 1);
  if (sum(firsts, oldest, sameHour - HOURS_IN_DAY) < LEAST_PAST_TURNS) return undefined;

  let opened = oldest;
  while (!firsts[opened]) opened++;
  const earlier = EARLIER_DAYS.map((days) => sameHour - days * HOURS_IN_DAY).filter((at) => at >= opened);
  const around = (at: number): number =>
    Math.max(usd[at - 1] ?? 0, usd[at] ?? 0, at + 1 < since ? (usd[at + 1] ?? 0) : 0);
  const weekAgo = earlier.find((at) => (hour - at) % HOURS_IN_WEEK === 0);
  const isWholeWeek = earlier.length === EARLIER_DAYS.length;
  const ceiling = findCeiling(earlier.map(around), isWholeWeek && weekAgo !== undefined ? around(weekAgo) : undefined);
  return {
    typical: median(earlier.map((at) => usd[at] ?? 0)),
    // An hour that was always idle is held to an ordinary working one.
    ceiling: ceiling || median(usd.slice(oldest, since).filter(Boolean)),
  };
}
