import { MINUTE } from "@/lib/time/units";
import { CLEAR, sum, surprise } from "./rates";
import type { Thresholds } from "./thresholds";

/** A scope's own past never sets the bar lower than this. */
const LOWEST_LIMIT = 0.001;

/** For faults of which one is already too many. */
export const ANY = { limit: 1e-12, least: 1 };

/** Buckets `first` to `last`, both included. */
export interface Stretch {
  first: number;
  last: number;
}

/** A figure for each bucket of a timeline. */
export interface Traffic {
  total: readonly number[];
  /** The times of the first and last turn, good or bad; 0 where there is none. */
  first_ts: readonly number[];
  last_ts: readonly number[];
}

export interface FaultSeries extends Traffic {
  bad: readonly number[];
}

export interface Rule {
  /** The rate that a fault must be clearly above. */
  limit: number;
  /** The fewest bad turns that count. */
  least: number;
  /** A rate this many times the scope's own past is a fault too, though below `limit`. */
  rise?: number;
  healthyMinutes: number;
}

export function ruleOf({ least_turns, healthy_minutes }: Thresholds, limit: number): Rule {
  return { limit, least: least_turns, healthyMinutes: healthy_minutes };
}

export function anyRule(thresholds: Thresholds): Rule {
  return { ...ruleOf(thresholds, ANY.limit), ...ANY };
}

/** When a fault ran, and whether it has ended. */
export interface History {
  /** Inside the range, oldest first. Never empty. */
  stretches: Stretch[];
  /** The bucket in which the latest stretch began, which may be before the range. */
  began: number;
  reopened: boolean;
  resolvedAt: number | null;
}

function runningSums(values: readonly number[]): number[] {
  let total = 0;
  return [0, ...values.map((value) => (total += value))];
}

/** The stretches in which the rate is clearly too high: the clearest of all, then the same on either side of it. */
function clearStretches({ bad, total }: FaultSeries, { limit, least, rise }: Rule): Stretch[] {
  const [bads, totals] = [runningSums(bad), runningSums(total)];
  const limits = bad.map((_, bucket) => {
    // Three more than were seen, so that a short past with none does not pass for a perfect one.
    const past = ((bads[bucket] ?? 0) + 3) / (totals[bucket] ?? 0);
    return rise ? Math.min(limit, Math.max(LOWEST_LIMIT, rise * past)) : limit;
  });
  const high = bad.flatMap((count, bucket) => (count > (total[bucket] ?? 0) * (limits[bucket] ?? limit) ? bucket : []));

  function among(buckets: readonly number[]): Stretch[] {
    let best: Stretch | undefined;
    let highest = CLEAR;
    for (const [index, first] of buckets.entries()) {
      const bar = limits[first] ?? limit;
      for (let later = index; later < buckets.length; later++) {
        const last = buckets[later] ?? first;
        const count = (bads[last + 1] ?? 0) - (bads[first] ?? 0);
        const of = Math.max(count, (totals[last + 1] ?? 0) - (totals[first] ?? 0));
        const score = count >= least && count > of * bar ? surprise(count, of, bar) : 0;
        if (score > highest) [best, highest] = [{ first, last }, score];
      }
    }
    if (!best) return [];
    const { first, last } = best;
    return [...among(buckets.filter((at) => at < first)), best, ...among(buckets.filter((at) => at > last))];
  }
  return among(high);
}

/** When the traffic after a stretch, up to the next if there is one, first showed that it had ended. Silence shows nothing. */
function clearedAt(counts: FaultSeries, rule: Rule, stretch: Stretch, next?: Stretch): number | null {
  const rateIn = ({ first, last }: Stretch): number => sum(counts.bad, first, last) / sum(counts.total, first, last);
  const rate = Math.min(0.5, rateIn(stretch), rateIn(next ?? stretch));
  // A long fault has many lulls, so the gap between two stretches must be the clearer.
  const [until, needed] = next ? [next.first - 1, CLEAR + 4] : [counts.bad.length - 1, CLEAR];
  let [bad, total, since] = [0, 0, 0];
  let cleared: number | null = null;
  for (let bucket = stretch.last + 1; bucket <= until; bucket++) {
    if (!counts.total[bucket]) continue;
    bad += counts.bad[bucket] ?? 0;
    total += counts.total[bucket] ?? 0;
    since ||= counts.first_ts[bucket] ?? 0;
    const reached = counts.last_ts[bucket] ?? 0;
    const healthy = bad < total * rate && (bad < rule.least || bad <= total * rule.limit);
    const proven = reached - since >= rule.healthyMinutes * MINUTE && surprise(bad, total, rate) >= needed;
    if (healthy && proven) cleared ??= reached;
    // A few strays do not undo a recovery; more would be a stretch of their own.
    else if (bad >= (total * rate) / 2) cleared = null;
  }
  return cleared;
}

/** The clearest stretch can span a recovery between two bursts. This parts it there. */
function parted(counts: FaultSeries, rule: Rule, stretch: Stretch): Stretch[] {
  const marked = counts.bad.flatMap((count, at) => (count > 0 && at >= stretch.first && at <= stretch.last ? at : []));
  const stretches: Stretch[] = [];
  let first = stretch.first;
  for (const [index, last] of marked.entries()) {
    const next = marked[index + 1];
    if (next === undefined || next === last + 1) continue;
    const enough = Math.min(sum(counts.bad, first, last), sum(counts.bad, next, stretch.last)) >= rule.least;
    if (!enough || clearedAt(counts, rule, { first, last }, { first: next, last: stretch.last }) === null) continue;
    stretches.push({ first, last });
    first = next;
  }
  return [...stretches, { first, last: stretch.last }];
}

/** How a fault ran, or undefined if it is not clear in the range, whose first bucket is `first`. */
export function traceHistory(counts: FaultSeries, rule: Rule, first: number): History | undefined {
  if (sum(counts.bad, first) < rule.least) return undefined;
  const all: Stretch[] = [];
  for (const stretch of clearStretches(counts, rule).flatMap((clear) => parted(counts, rule, clear))) {
    const before = all.at(-1);
    if (before && clearedAt(counts, rule, before, stretch) === null) before.last = stretch.last;
    else all.push({ ...stretch });
  }
  const latest = all.at(-1);
  if (!latest) return undefined;
  const resolvedAt = clearedAt(counts, rule, latest);
  if (resolvedAt === null) latest.last = counts.bad.length - 1;

  const stretches = all
    .map((stretch) => ({ first: Math.max(stretch.first, first), last: stretch.last }))
    .filter((stretch) => sum(counts.bad, stretch.first, stretch.last) > 0);
  if (stretches.length === 0 || sumIn(stretches, counts.bad) < rule.least) return undefined;
  return { stretches, began: latest.first, reopened: all.length > 1, resolvedAt };
}

export function sumIn(stretches: readonly Stretch[], values: readonly number[]): number {
  return stretches.reduce((total, { first, last }) => total + sum(values, first, last), 0);
}

export function covers(stretches: readonly Stretch[], bucket: number): boolean {
  return stretches.some(({ first, last }) => first <= bucket && bucket <= last);
}
