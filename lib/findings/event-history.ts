import { bucketAt } from "@/lib/queries/findings/timeline";
import { overlaps } from "@/lib/store/span-tree";
import { DAY, MINUTE, NO_END, type Span } from "@/lib/time/units";
import type { Timing } from "./detection";
import type { Facts } from "./facts";
import type { Traffic } from "./history";
import { CLEAR, sumOf } from "./rates";
import { thresholdsFor } from "./thresholds";

// Faults of which one is already too many are traced by their own times, so no bucket's edge moves an episode.

/** A fault that keeps coming back has ended only once it has missed this many returns. */
const MISSED_RETURNS = 3;

/** One occurrence: a run of `count` turns, or a compaction. */
export interface FaultEvent extends Span {
  count: number;
}

export interface EventEpisode<Event> {
  /** Oldest first. */
  events: [Event, ...Event[]];
  timing: Timing;
  /** More may have happened in it than was read. */
  isPartial: boolean;
}

export interface EventSource<Event> {
  service: string;
  events: readonly Event[];
  /** All that could have shown the fault, the events included. */
  traffic: Omit<Traffic, "last_ts"> & Required<Pick<Traffic, "confirmed_ts">>;
  /** The times in which events may have been missed. */
  unread?: readonly Span[];
}

/** Traffic without the fault, taken to be even over its span. */
type Healthy = Span & { count: number };

function listHealthy({ timeline }: Facts, { events, traffic, unread = [] }: EventSource<FaultEvent>): Healthy[] {
  const counts = [...traffic.total];
  for (const event of events) {
    const [first, last] = [bucketAt(timeline, event.from), bucketAt(timeline, event.to - 1)];
    for (let at = first; at <= last; at++) counts[at] = (counts[at] ?? 0) - event.count / (last - first + 1);
  }
  const healthy: Healthy[] = [];
  for (const [bucket, count] of counts.entries()) {
    const [before, reached] = [healthy.at(-1)?.to ?? 0, traffic.confirmed_ts[bucket] ?? 0];
    const span = { from: Math.max(before, Math.min(traffic.first_ts[bucket] ?? 0, reached)), to: reached + 1 };
    if (count > 0 && reached > before && !unread.some((each) => overlaps(each, span))) healthy.push({ ...span, count });
  }
  return healthy;
}

function countWithin(healthy: readonly Healthy[], { from, to }: Span): number {
  return sumOf(healthy, (each) => {
    const shared = Math.min(to, each.to) - Math.max(from, each.from);
    return shared > 0 ? (each.count * shared) / (each.to - each.from) : 0;
  });
}

/** When healthy traffic after `time` had come to `needed`, and had run for `wait`. */
function findRecovery(healthy: readonly Healthy[], time: number, needed: number, wait: number): number | null {
  let [left, since] = [needed, 0];
  for (const each of healthy) {
    if (each.to <= time) continue;
    const [from, pace] = [Math.max(time, each.from), each.count / (each.to - each.from)];
    since ||= from;
    const at = Math.max(since + wait, from + Math.max(0, left) / pace);
    if (at <= each.to) return Math.round(at);
    left -= pace * (each.to - from);
  }
  return null;
}

/** An episode as far as it has been traced. */
interface Run<Event> extends Span {
  events: [Event, ...Event[]];
  count: number;
  resolvedAt: number | null;
  /** The least healthy traffic that ends it, if it is at least the third of the day. */
  patience: number;
}

/** Each episode that had not ended before the range, oldest first. Silence, and time that went unread, end none. */
export function traceEvents<Event extends FaultEvent>(facts: Facts, source: EventSource<Event>): EventEpisode<Event>[] {
  const healthy = listHealthy(facts, source);
  const wait = thresholdsFor(facts.thresholds, source.service).healthy_minutes * MINUTE;
  const runs: Run<Event>[] = [];
  const startRun = (event: Event): Run<Event> => {
    const [first, ...others] = runs.filter(({ to }) => to > event.from - DAY);
    const between = first && others.length > 0 ? countWithin(healthy, { from: first.to, to: event.from }) : 0;
    const patience = (MISSED_RETURNS * between) / (others.length + 1);
    return { from: event.from, to: event.to, events: [event], count: 0, resolvedAt: null, patience };
  };
  for (const event of source.events.toSorted((a, b) => a.from - b.from)) {
    let run = runs.at(-1);
    if (run && (run.resolvedAt === null || run.resolvedAt > event.from)) run.events.push(event);
    else {
      run = startRun(event);
      runs.push(run);
    }
    run.to = Math.max(run.to, event.to);
    run.count += event.count;
    const due = CLEAR * (1 + countWithin(healthy, run) / run.count);
    run.resolvedAt = findRecovery(healthy, run.to, Math.max(due, run.patience), wait);
  }

  const { unread = [] } = source;
  return runs.flatMap(({ from, to, events, resolvedAt }, index) => {
    if (resolvedAt !== null && resolvedAt < facts.timeline.range.from) return [];
    const near = unread.filter((span) => overlaps(span, { from: from - wait, to: resolvedAt ?? NO_END }));
    const began = near.some((span) => span.from < from) ? null : from;
    const timing = { spans: [{ from, to }], firstSeen: from, lastSeen: to - 1, began, reopened: index > 0, resolvedAt };
    return { events, timing, isPartial: near.length > 0 };
  });
}
