import type { Timeline } from "@/lib/queries/findings/timeline";
import type { Stretch } from "../history";
import { sum, sumOf } from "../rates";
import { type Billed, byHour, type Hourly, placeRoute, type ServiceSpending, toHourly } from "./hours";
import { findDeviation, findUsual, HOURS_IN_DAY, HOURS_IN_WEEK, type Usual } from "./usual";

/** Standard deviations from which a small rise is worth a note. A fleet has thousands of hours a day to throw one up. */
const CLEAR_DEVIATIONS = 6;

/** Hours in a row in which a place spent clearly more than in the same hours of earlier days. */
export interface Rise extends Stretch {
  series: Hourly;
  /** For each of its hours. */
  usual: Usual[];
  isSerious: boolean;
}

export interface RiseRule {
  /** A rise begins with an hour of this many times the ceiling. */
  factor: number;
  /** It is serious once its hours of `factor` times the ceiling have cost `usd` more than the ceiling. */
  serious: { factor: number; usd: number };
  /** One that is not serious still counts with this many turns. */
  turnsForNote?: number;
}

/** What the hours of at least `factor` times their ceiling cost beyond it. This only grows as a rise goes on. */
export function sumAbove({ series, first, usual }: Omit<Rise, "isSerious" | "last">, factor: number): number {
  const beyond = usual.map(({ ceiling }, index) => {
    const spent = series.usd[first + index] ?? 0;
    return spent >= factor * ceiling ? spent - ceiling : 0;
  });
  return sum(beyond);
}

/** Follows a rise to the first hour that is back to normal. An hour in which the service is idle shows nothing. */
function follow(series: Hourly, first: number, rule: RiseRule, serviceTimes: readonly number[]): Rise {
  const rise: Rise = { series, first, last: first, usual: [], isSerious: false };
  const seen: Usual[] = [];
  // What lasts is the new normal: after a week, or after a day if it is mild.
  for (let hour = first; hour - first < (rise.isSerious ? HOURS_IN_WEEK : HOURS_IN_DAY); hour++) {
    const [spent, usual] = [series.usd[hour], findUsual(series, hour, first)];
    if (spent === undefined || !usual) break;
    seen.push(usual);
    if (!serviceTimes[hour]) continue;
    if (hour > first && (spent <= usual.ceiling || spent < (usual.typical * (1 + rule.factor)) / 2)) break;
    [rise.last, rise.usual] = [hour, [...seen]];
    const above = sumAbove(rise, rule.serious.factor);
    rise.isSerious = above > 0 && above >= rule.serious.usd;
  }
  return rise;
}

/** Turns come in sessions, and models differ in price, so a quiet route's hours stray widely by chance alone. */
function isBeyondScatter({ series, first, last }: Rise): boolean {
  const past = series.usd.slice(Math.max(series.firsts.findIndex(Boolean), first - HOURS_IN_WEEK), first);
  const changes = past.slice(HOURS_IN_DAY).map((spent, hour) => (spent - (past[hour] ?? 0)) ** 2 / 2);
  return sumExtra(series, { first, last }) >= CLEAR_DEVIATIONS * findDeviation(changes) * Math.sqrt(last - first + 1);
}

/** Every rise that begins in the range, oldest first. `serviceTimes` is 0 for the hours in which the service is idle. */
export function findRises(hours: Timeline, series: Hourly, rule: RiseRule, serviceTimes: readonly number[]): Rise[] {
  const rises: Rise[] = [];
  for (let hour = hours.first; hour < series.usd.length; hour++) {
    const spent = series.usd[hour] ?? 0;
    const usual = spent > 0 && findUsual(series, hour, hour);
    if (!usual || spent < rule.factor * usual.ceiling) continue;
    const rise = follow(series, hour, rule, serviceTimes);
    const isNote = rule.turnsForNote !== undefined && sum(series.firsts, rise.first, rise.last) >= rule.turnsForNote;
    if (!rise.isSerious && !(isNote && isBeyondScatter(rise))) continue;
    rises.push(rise);
    hour = rise.last;
  }
  return rises;
}

function sumExtra(series: Hourly, { first, last }: Stretch): number {
  let extra = 0;
  for (let hour = first; hour <= last; hour++) {
    extra += (series.usd[hour] ?? 0) - (findUsual(series, hour, first)?.typical ?? 0);
  }
  return extra;
}

export function overlap(a: Stretch, b: Stretch): boolean {
  return a.first <= b.last && b.first <= a.last;
}

/**
 * The rises of a service's routes, but for traffic that only moved from one to another. Then those of the whole that
 * no route accounts for, as when a new route brings it, or many small ones do.
 */
export function findServiceRises(hours: Timeline, service: ServiceSpending, billed: Billed, rule: RiseRule): Rise[] {
  const whole = toHourly(hours, service.where, service.routes, billed);
  const times = byHour(hours, service.routes, "all_last_ts");
  const ofRoutes = service.routes
    .flatMap((route) => findRises(hours, toHourly(hours, placeRoute(route), [route], billed), rule, times))
    .filter((rise) => 2 * sumExtra(whole, rise) >= sumExtra(rise.series, rise));
  const isAccountedFor = (rise: Rise): boolean => {
    const parts = ofRoutes.filter((part) => overlap(part, rise) && (part.isSerious || !rise.isSerious));
    return 2 * sumOf(parts, (part) => sumExtra(part.series, part)) >= sumExtra(whole, rise);
  };
  return [...ofRoutes, ...findRises(hours, whole, rule, times).filter((rise) => !isAccountedFor(rise))];
}
