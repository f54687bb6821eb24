import type { Stretch } from "../history";
import { sum } from "../rates";
import type { Hourly } from "./hours";
import { EARLIER_DAYS, findCeiling, findDeviation, HOURS_IN_DAY, HOURS_IN_WEEK } from "./usual";

/** The fewest turns that make a level. */
export const LEAST_TURNS = 50;

/** How far one turn's cost is taken to stray from the level, as a share of it, until the hours show more. */
const SCATTER = 0.8;

/** Standard errors from which a rise is clear. It is high because many stretches are tested. */
const CLEAR_ERRORS = 5;
const ERRORS_TO_END = 3;

/** With fewer hours than this, their scatter says little about a turn's. */
const FEWEST_HOURS = 4;

/** Hours in which a turn cost clearly more than in the week before. */
export interface DearTurns extends Stretch {
  series: Hourly;
  /** Dollars per turn. */
  before: number;
  /** The hour by which enough turns had been back near the old level, or the new one had lasted a week. */
  endedBy: number | null;
}

interface Level {
  turns: number;
  usd: number;
  each: number;
}

function measure({ usd, firsts }: Hourly, first: number, last: number): Level {
  const [spent, turns] = [sum(usd, Math.max(0, first), last), sum(firsts, Math.max(0, first), last)];
  return { turns, usd: spent, each: spent / turns };
}

/** A few dear turns can multiply a mean, so a rise counts by its logarithm. */
function rateClarity(before: Level, during: Level): number {
  return Math.log(during.each / before.each) / Math.sqrt(1 / before.turns + 1 / during.turns);
}

/** Turns come in sessions that are alike, so how far the hours stray tells more than the number of turns does. */
function measureScatter({ usd, firsts }: Hourly, { first, last }: Stretch, before: number, during: number): number {
  const squares: number[] = [];
  for (let hour = Math.max(0, first - HOURS_IN_WEEK); hour <= last; hour++) {
    const turns = firsts[hour];
    // The first and last hours are partly of either level.
    if (!turns || hour === first || hour === last) continue;
    squares.push(turns * ((usd[hour] ?? 0) / turns / (hour < first ? before : during) - 1) ** 2);
  }
  if (squares.length < FEWEST_HOURS) return SCATTER;
  return Math.max(SCATTER / 2, findDeviation(squares));
}

/** What a turn cost in the same hours of earlier days, give or take one. A nightly job of long turns is no rise. */
function findDailyCeiling(series: Hourly, { first, last }: Stretch): number {
  const length = Math.min(last - first, HOURS_IN_DAY - 2);
  const days = EARLIER_DAYS.map((day) => {
    const levels = [-1, 0, 1]
      .map((drift) => first - day * HOURS_IN_DAY + drift)
      .map((at) => measure(series, at, at + length));
    return Math.max(0, ...levels.filter(({ turns }) => 2 * turns >= LEAST_TURNS).map(({ each }) => each));
  });
  return findCeiling(days, days.at(-1) || undefined);
}

/** Follows the turns from `first` on, for as long as they stay above `bar` on the whole. */
function follow(series: Hourly, first: number, bar: number): Pick<DearTurns, "last" | "endedBy"> {
  let [last, surplus, most] = [first, 0, 0];
  for (let hour = first; hour < series.usd.length; hour++) {
    if (hour - first >= HOURS_IN_WEEK) return { last, endedBy: hour };
    surplus += (series.usd[hour] ?? 0) - bar * (series.firsts[hour] ?? 0);
    if (surplus > most) [last, most] = [hour, surplus];
    const after = measure(series, last + 1, hour);
    if (after.turns < LEAST_TURNS) continue;
    const fall = Math.log(measure(series, first, last).each / after.each) * Math.sqrt(after.turns);
    if (surplus < 0 || fall >= ERRORS_TO_END * SCATTER) return { last, endedBy: hour };
  }
  return { last, endedBy: null };
}

/** Every stretch from the hour `from` on in which a turn cost `factor` times what it did, oldest first. */
export function findDearTurns(series: Hourly, factor: number, from: number): DearTurns[] {
  const halfway = (1 + factor) / 2;
  const weekBefore = (hour: number): Level => measure(series, hour - HOURS_IN_WEEK, hour - 1);
  const found: DearTurns[] = [];
  for (let hour = from; hour < series.usd.length; hour++) {
    if (!series.usd[hour]) continue;
    const past = weekBefore(hour);
    if (past.turns < LEAST_TURNS || past.usd === 0 || measure(series, hour, hour).each < halfway * past.each) continue;
    const { last, endedBy } = follow(series, hour, halfway * past.each);

    // An hour that was high by chance, or a drift, may come before the rise itself.
    const starts = Array.from({ length: last - hour + 1 }, (_, index) => hour + index).flatMap((first) => {
      const [before, during] = [weekBefore(first), measure(series, first, last)];
      const isLevel = series.usd[first] && Math.min(before.turns, during.turns) >= LEAST_TURNS;
      return isLevel ? { first, before, during, clarity: rateClarity(before, during) } : [];
    });
    const [best] = starts.sort((a, b) => b.clarity - a.clarity);
    if (!best) continue;
    const { first, before, during, clarity } = best;
    const isClear =
      during.each >= factor * before.each * (1 - 1e-9) &&
      clarity >= CLEAR_ERRORS * measureScatter(series, { first, last }, before.each, during.each);
    if (!isClear) continue;
    if (during.each >= halfway * findDailyCeiling(series, { first, last })) {
      found.push({ series, first, last, before: before.each, endedBy });
    }
    hour = last;
  }
  return found;
}
