import type { Filters } from "@/lib/records/dimensions";
import { type Sql, sql } from "@/lib/store/sql";
import { DAY, floorTo, HOUR, MINUTE, type Span } from "@/lib/time/units";
import { type Dataset, type Selection, storedSpan } from "../dataset";

/** How far before a range a scope's own past is read. */
const PAST = 7 * DAY;

/** Each step, with the longest range that it is used for. All but the first are whole rollup pieces. */
const STEPS = [
  [5 * MINUTE, 45 * MINUTE],
  [15 * MINUTE, 13 * HOUR],
  [HOUR, 4 * DAY],
  [6 * HOUR, 40 * DAY],
] as const;
const MOST_LONG_STEPS = 150;

/** A range and the week before it, in buckets that are coarse in the past and fine at the end. */
export interface Timeline extends Span {
  filters: Filters;
  starts: number[];
  /** The index of the first bucket inside `range`. */
  first: number;
  range: Span;
  /** The length of most buckets inside `range`. */
  step: number;
}

export function multiples(step: number, { from, to }: Span): number[] {
  const times: number[] = [];
  for (let time = floorTo(from, step); time < to; time += step) times.push(time);
  return times;
}

/** Undefined where the range holds no time in which there could be a turn. */
export function timelineOf(data: Dataset, selection: Selection, now: number): Timeline | undefined {
  const stored = storedSpan(data);
  if (!stored) return undefined;
  const from = Math.max(selection.from, stored.from);
  const to = Math.min(selection.to, Math.max(now, stored.to));
  if (from >= to) return undefined;

  const last = Math.max(from, Math.min(to, stored.to));
  const step =
    STEPS.find(([, longest]) => last - from <= longest)?.[0] ?? DAY * Math.ceil((last - from) / DAY / MOST_LONG_STEPS);
  const before = [
    ...multiples(DAY, { from: from - PAST, to: from }),
    ...multiples(step < HOUR ? HOUR : 6 * HOUR, { from: floorTo(from - 2 * HOUR, DAY), to: from }),
  ];
  // Whether a fault has ended is decided at the end, so a long range gives the same state as a short one.
  const inside = [
    ...multiples(step, { from, to: last }),
    ...multiples(6 * HOUR, { from: last - DAY, to: last }),
    ...multiples(HOUR, { from: last - 6 * HOUR, to: last }),
    ...multiples(15 * MINUTE, { from: last - 2 * HOUR, to: last }),
    ...multiples(5 * MINUTE, { from: floorTo(last - 10 * MINUTE, 15 * MINUTE), to: last }),
  ].filter((start) => start > from);
  const starts = [...new Set([...before, from, ...inside])].sort((a, b) => a - b);
  const { filters } = selection;
  return { from: starts[0] ?? from, to, filters, starts, first: starts.indexOf(from), range: { from, to }, step };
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
