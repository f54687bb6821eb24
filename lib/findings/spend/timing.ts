import { union } from "@/lib/queries/findings/spans";
import { readSpend, SPEND } from "@/lib/queries/findings/spending";
import { multiples, type Timeline } from "@/lib/queries/findings/timeline";
import type { Filters } from "@/lib/records/dimensions";
import { HOUR, MINUTE, type Span } from "@/lib/time/units";
import type { Timing } from "../detection";
import type { Facts } from "../facts";
import type { Stretch } from "../history";
import { groupsOf, sum } from "../rates";
import { byHour, type Hourly, hourStart, type Route, readSpending, routesAt, tabulate } from "./hours";

// Spend is judged by the hour. Only the hours at the two ends of an episode are then read by the minute.

/** A minute is part of an episode if it has this much of the episode's surplus. */
export const PART_OF_SURPLUS = 1 / 4;

/** What was spent in an hour or a minute. */
export interface Slice extends Span {
  hour: number;
  usd: number;
  firsts: number;
  last_ts: number;
}

export interface SpendStretch extends Stretch {
  series: Hourly;
}

/** The items in a row whose values add up to the most. */
export function findBestRun(values: readonly number[]): Stretch {
  let best = { first: 0, last: 0, total: Number.NEGATIVE_INFINITY };
  let [first, total] = [0, 0];
  for (const [last, value] of values.entries()) {
    if (total <= 0) [first, total] = [last, 0];
    total += value;
    if (total > best.total) best = { first, last, total };
  }
  return { first: best.first, last: best.last };
}

function listEdgeHours({ first, last }: Stretch): number[] {
  return [first - 1, first, last, last + 1];
}

/** Gives a stretch with an hour on either side, in minutes at its ends and in hours between. */
export type Slicer = (stretch: SpendStretch) => Slice[];

/** `narrowedTo` must be what the stretches' series were narrowed to. */
export async function readEdges(facts: Facts, all: readonly SpendStretch[], narrowedTo: Filters = {}): Promise<Slicer> {
  if (all.length === 0) return () => [];
  const { hours } = await facts.read(readSpending);
  const edges = all.flatMap(listEdgeHours).map((hour) => hourStart(hours, hour));
  const spans = union(edges.map((from) => ({ from, to: from + HOUR })));
  const service = [...new Set(all.map(({ series }) => series.where.service))];
  const scope = { spans, filters: { ...hours.filters, ...narrowedTo, service } };
  const starts = spans.flatMap((span) => multiples(MINUTE, span));
  const read = await readSpend(facts.data, { scope, starts, figures: SPEND });
  const byService = new Map(groupsOf(read, (route) => route.service).map((own) => [own[0].service, own]));

  return ({ series, first, last }) => {
    const routes = routesAt(byService.get(series.where.service) ?? [], series.where);
    const isEdge = new Set(listEdgeHours({ first, last }));
    return Array.from({ length: last - first + 3 }, (_, index) => first - 1 + index).flatMap((hour) => {
      const from = hourStart(hours, hour);
      const step = isEdge.has(hour) ? MINUTE : HOUR;
      const [usd = [], firsts = [], last_ts = []] = (["usd", "firsts", "last_ts"] as const).map((name) =>
        step === HOUR
          ? [series[name][hour] ?? 0]
          : tabulate(routes, `${series.billed}_${name}`, { from, step, length: HOUR / MINUTE }),
      );
      return usd.map((spent, at) => {
        const span = { from: from + at * step, to: from + (at + 1) * step };
        return { ...span, hour, usd: spent, firsts: firsts[at] ?? 0, last_ts: last_ts[at] ?? 0 };
      });
    });
  };
}

/** An episode to the minute, with what it cost. */
export interface Timed {
  slices: Slice[];
  span: Span;
  usd: number;
  firsts: number;
}

export function joinSlices(slices: Slice[]): Timed {
  return {
    slices,
    span: { from: slices[0]?.from ?? 0, to: slices.at(-1)?.to ?? 0 },
    usd: sum(slices.map(({ usd }) => usd)),
    firsts: sum(slices.map(({ firsts }) => firsts)),
  };
}

/** Keeps the slices over which spend most exceeds the dollars that `bar` allows each. */
export function trimSlices(slices: readonly Slice[], bar: (slice: Slice) => number): Timed {
  const { first, last } = findBestRun(slices.map((slice) => slice.usd - bar(slice)));
  return joinSlices(slices.slice(first, last + 1));
}

/** The end of the first whole hour after `last` in which the service had turns. Silence resolves nothing. */
export function findCalmHour(hours: Timeline, routes: readonly Route[], last: number, now: number): number | null {
  const hour = byHour(hours, routes, "all_last_ts").findIndex((time, at) => at > last && time > 0);
  return hour >= 0 && hourStart(hours, hour + 1) <= now ? hourStart(hours, hour + 1) : null;
}

export function toTiming({ span, slices }: Timed, resolvedAt: number | null): Timing {
  const lastSeen = Math.max(span.from, ...slices.map(({ last_ts }) => last_ts));
  return {
    spans: [span],
    firstSeen: span.from,
    lastSeen,
    began: span.from,
    // A few dear turns before its cause can pull the start forward.
    beganBy: span.from + Math.min(HOUR, Math.max(MINUTE, (span.to - span.from) / 4)),
    reopened: false,
    resolvedAt: resolvedAt === null ? null : Math.max(resolvedAt, lastSeen),
  };
}

/** Of each finding's episodes, all but the first came back. One that another follows has ended by then. */
export function markRelapses<Found extends Timing>(
  all: readonly Found[],
  identify: (found: Found) => unknown,
): Found[] {
  const inOrder = all.toSorted((a, b) => a.firstSeen - b.firstSeen);
  return groupsOf(inOrder, identify).flatMap((episodes) =>
    episodes.map((episode, index) => {
      const next = episodes[index + 1]?.firstSeen;
      if (next === undefined) return { ...episode, reopened: index > 0 };
      return {
        ...episode,
        spans: episode.spans.map(({ from, to }) => ({ from, to: Math.min(to, next) })),
        lastSeen: Math.min(episode.lastSeen, next - 1),
        reopened: index > 0,
        resolvedAt: Math.min(episode.resolvedAt ?? next, next),
      };
    }),
  );
}
