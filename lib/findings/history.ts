import { sum } from "./rates";
import { findLingering, findRecovery, type Run } from "./recovery";
import { type Bar, findBars, findClearStretches, rateIn } from "./stretches";
import type { Thresholds } from "./thresholds";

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
  /** As in `Series`. Without it, every clock is taken to be right. */
  confirmed_ts?: readonly number[];
}

export interface FaultSeries extends Traffic {
  bad: readonly number[];
}

export interface Rule {
  /** The rate that a fault must be clearly above. */
  limit: number;
  /** The fewest bad turns that count. */
  least: number;
  /** A rate this many times the place's own past is a fault too, though below `limit`, unless it is below `floor`. */
  rise?: { factor: number; floor: number };
  healthyMinutes: number;
}

export function sumIn({ first, last }: Stretch, values: readonly number[]): number {
  return sum(values, first, last);
}

export function covers({ first, last }: Stretch, bucket: number): boolean {
  return first <= bucket && bucket <= last;
}

/** For faults of which one is already too many. */
export const ANY = { limit: 1e-12, least: 1 };

export function ruleOf({ least_turns, healthy_minutes }: Thresholds, limit: number): Rule {
  return { limit, least: least_turns, healthyMinutes: healthy_minutes };
}

export function anyRule(thresholds: Thresholds): Rule {
  return { ...ruleOf(thresholds, ANY.limit), ...ANY };
}

/** The buckets of one episode, and how it ended. If `first` is 0, it is older than all that was read. */
export interface History extends Stretch {
  reopened: boolean;
  resolvedAt: number | null;
}

/** With the bar that it passed. */
export type TracedHistory = History & { bar: Bar };

/** A rate over the threshold has ended once it is under that. One that only rose must come down from its rise. */
function startRun(counts: FaultSeries, rule: Rule, bars: readonly Bar[], stretch: Stretch): Run {
  const level = rateIn(stretch, counts);
  return { ...stretch, level, limit: level > rule.limit ? rule.limit : (bars[stretch.first]?.limit ?? rule.limit) };
}

/** The clearest stretch can span a recovery between two bursts. This splits it there. */
function splitAtRecoveries(counts: FaultSeries, rule: Rule, bars: readonly Bar[], stretch: Stretch): Stretch[] {
  const marked = counts.bad.flatMap((count, at) => (count > 0 && at >= stretch.first && at <= stretch.last ? at : []));
  const isHigh = (at: number): boolean => rateIn({ first: at, last: at }, counts) > (bars[stretch.first]?.limit ?? 0);
  const high = marked.filter(isHigh);
  const stretches: Stretch[] = [];
  let first = stretch.first;
  for (const [index, last] of high.entries()) {
    const next = high[index + 1];
    if (next === undefined || next === last + 1) continue;
    if (Math.min(sum(counts.bad, first, last), sum(counts.bad, next, stretch.last)) < rule.least) continue;
    const run = startRun(counts, rule, bars, { first, last });
    if (findRecovery(counts, rule, run, { first: next, last: stretch.last }) === null) continue;
    stretches.push({ first, last });
    first = next;
  }
  return [...stretches, { first, last: stretch.last }];
}

/** One bucket alone may hold only the end of a fault, so it sets no new level. */
function extendRun(counts: FaultSeries, run: Run, more: Stretch & Pick<Run, "limit">): Run {
  const whole = { first: run.first, last: more.last };
  const lately = more.last > more.first ? rateIn({ first: run.last + 1, last: more.last }, counts) : run.level;
  return { ...whole, level: Math.min(rateIn(whole, counts), lately), limit: Math.min(run.limit, more.limit) };
}

/** Takes in what follows a run, up to `end`, for as long as the rate stays over its limit. */
function followRun(counts: FaultSeries, rule: Rule, run: Run, end: number): Run {
  const lingering = findLingering(counts, rule, run, end);
  const longer = lingering ? extendRun(counts, run, { ...lingering, limit: run.limit }) : { ...run };
  const isHigh = (at: number): boolean => (counts.bad[at] ?? 0) > (counts.total[at] ?? 0) * run.limit;
  while (longer.last + 1 < end && isHigh(longer.last + 1)) longer.last++;
  return longer;
}

/** An episode that has not ended runs to the present, and no further than its own last turn into the future. */
function lastOpenBucket({ last_ts, confirmed_ts = last_ts }: FaultSeries, run: Run): number {
  const future = last_ts.findIndex((time, at) => at > run.last && time > 0 && confirmed_ts[at] === 0);
  return (future < 0 ? last_ts.length : future) - 1;
}

/** Each episode of a fault that had not ended before the bucket `from`, oldest first. */
export function traceHistory(counts: FaultSeries, rule: Rule, from: number): TracedHistory[] {
  if (sum(counts.bad) < rule.least) return [];
  const bars = findBars(counts, rule);
  const stretches = findClearStretches(counts, bars, rule.least).flatMap((stretch) =>
    splitAtRecoveries(counts, rule, bars, stretch),
  );
  const episodes: TracedHistory[] = [];
  let open: Run | undefined;
  for (const [index, stretch] of stretches.entries()) {
    const next = stretches[index + 1];
    const started = startRun(counts, rule, bars, stretch);
    const grown = open ? extendRun(counts, open, started) : started;
    const run = followRun(counts, rule, grown, next?.first ?? counts.bad.length);
    const resolvedAt = findRecovery(counts, rule, run, next);
    open = resolvedAt === null ? run : undefined;
    if (open && next) continue;
    const last = open ? lastOpenBucket(counts, run) : run.last;
    episodes.push({ first: run.first, last, reopened: episodes.length > 0, resolvedAt, bar: bars[run.first] as Bar });
  }
  const earlier = counts.last_ts.slice(0, from).findLast(Boolean) ?? 0;
  return episodes.filter(({ resolvedAt }) => resolvedAt === null || resolvedAt > earlier);
}
