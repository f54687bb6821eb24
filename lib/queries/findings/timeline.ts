import type { Filters } from "@/lib/records/dimensions";
import { type Sql, sql } from "@/lib/store/sql";
import { DAY, floorTo, HOUR, MINUTE, type Span } from "@/lib/time/units";
import { type Dataset, type Selection, storedSpan } from "../dataset";
import { findEdges } from "./edges";

/** How far before a range a scope's own past is read. */
export const PAST = 7 * DAY;

const QUARTER = 15 * MINUTE;

/** Around this many of the edges of bursts there are quarter hours, for their charts. */
const CHARTED_EDGES = 24;

/** A range and the week before it, in buckets: hours inside the range, longer before it, and shorter at its end and around bursts. */
export interface Timeline extends Span {
  filters: Filters;
  starts: number[];
  /** The index of the first bucket inside `range`. */
  first: number;
  range: Span;
}

export function multiples(step: number, { from, to }: Span): number[] {
  const times: number[] = [];
  for (let time = floorTo(from, step); time < to; time += step) times.push(time);
  return times;
}

/** Undefined where the range holds no time in which there could be a turn. */
export async function timelineOf(data: Dataset, selection: Selection, now: number): Promise<Timeline | undefined> {
  const stored = storedSpan(data);
  if (!stored) return undefined;
  const { filters } = selection;
  const from = Math.max(selection.from, floorTo(stored.from, HOUR));
  const to = Math.min(selection.to, Math.max(now, stored.to));
  if (from >= to) return undefined;

  const range = { from, to };
  const last = Math.max(from, Math.min(to, stored.to));
  const edges = (await findEdges(data, { from, to: last }, filters)).filter((edge) => edge < last);
  const before = [
    ...multiples(DAY, { from: from - PAST, to: from }),
    ...multiples(6 * HOUR, { from: floorTo(from - 2 * HOUR, DAY), to: from }),
  ];
  const inside = [
    ...multiples(HOUR, { from, to: last }),
    ...edges,
    ...edges
      .slice(0, CHARTED_EDGES)
      .flatMap((edge) => multiples(QUARTER, { from: floorTo(edge - HOUR, HOUR), to: Math.min(edge + 2 * HOUR, last) })),
    // The end is that of the present, unless turns are dated later.
    ...[last, Math.min(last, now)].flatMap((end) => [
      ...multiples(QUARTER, { from: end - 2 * HOUR, to: end }),
      ...multiples(5 * MINUTE, { from: floorTo(end - 10 * MINUTE, QUARTER), to: Math.min(end + 5 * MINUTE, to) }),
    ]),
  ].filter((start) => start > from);
  const starts = [...new Set([...before, from, ...inside])].sort((a, b) => a - b);
  return { from: starts[0] ?? from, to, filters, starts, first: starts.indexOf(from), range };
}

/** From the start of one bucket to the end of another. */
export function spanOfBuckets(timeline: Timeline, first: number, last: number): Span {
  return { from: timeline.starts[first] ?? timeline.from, to: timeline.starts[last + 1] ?? timeline.to };
}

export function bucketAt({ starts }: Timeline, time: number): number {
  return Math.max(
    0,
    starts.findLastIndex((start) => start <= time),
  );
}

/** The start of the bucket that holds `time`. */
export function bucketStart({ starts }: Timeline, time: Sql): Sql {
  return sql`roundDown(${time}, CAST(${starts}, 'Array(Int64)'))`;
}

export function bucketIndexes({ starts }: Timeline): (start: number) => number {
  const indexes = new Map(starts.map((start, index) => [start, index]));
  return (start) => indexes.get(start) ?? 0;
}
