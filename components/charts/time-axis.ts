import type { Marker } from "@/lib/queries/markers";
import { clockTime, dayAndMonth } from "@/lib/text/times";
import { DAY } from "@/lib/time/units";

/** What every time chart of a page shares. Bucket `n` is drawn from `n` to `n + 1`. */
export interface TimeAxis {
  /** The start of each bucket, and last the end of the last. */
  edges: readonly number[];
  tz: string;
  markers: readonly (Pick<Marker, "ts" | "title"> & { href?: string })[];
}

export function positionOf({ edges }: TimeAxis, time: number): number {
  const index = Math.max(
    0,
    Math.min(
      edges.findLastIndex((edge) => edge <= time),
      edges.length - 2,
    ),
  );
  const [from = 0, to = 1] = edges.slice(index);
  return index + Math.min(1, (time - from) / (to - from));
}

const MOST_TICKS = 9;
const TICK_MINUTES = [1, 5, 10, 15, 30, 60, 120, 180, 360, 720, 1440];

/** Labels at round times of the zone's clock, by position. Midnight shows its date. */
export function timeTicks({ edges, tz }: TimeAxis): Map<number, string> {
  const starts = edges.slice(0, -1).map((time, index) => {
    const clock = clockTime(time, tz);
    return { index, time, clock, minute: 60 * Number(clock.slice(0, 2)) + Number(clock.slice(3)) };
  });
  const length = (edges.at(-1) ?? 0) - (edges[0] ?? 0);
  const step = TICK_MINUTES.find((minutes) => length / (minutes * 60_000) <= MOST_TICKS) ?? DAY / 60_000;
  const round = starts.filter(({ minute }) => minute % step === 0);
  const ticks = round.length > 0 ? round : starts;
  const stride = Math.ceil(ticks.length / MOST_TICKS);
  return new Map(
    ticks
      .filter((_, order) => order % stride === 0)
      .map(({ index, time, clock, minute }) => [index, minute === 0 ? dayAndMonth(time, tz) : clock]),
  );
}

/** The stretches of buckets for which `isBlind` holds, as positions. */
export function runsOf(buckets: number, isBlind: (index: number) => boolean): [from: number, to: number][] {
  const runs: [number, number][] = [];
  for (let index = 0; index < buckets; index++) {
    if (!isBlind(index)) continue;
    const last = runs.at(-1);
    if (last?.[1] === index) last[1]++;
    else runs.push([index, index + 1]);
  }
  return runs;
}

/** Markers that lie within `1 / most` of the axis of the first are gathered at it. */
export function gatherMarkers(axis: TimeAxis, most: number): { position: number; count: number }[] {
  const room = (axis.edges.length - 1) / most;
  const gathered: { position: number; count: number }[] = [];
  for (const { ts } of axis.markers) {
    const [position, last] = [positionOf(axis, ts), gathered.at(-1)];
    if (last && position - last.position < room) last.count++;
    else gathered.push({ position, count: 1 });
  }
  return gathered;
}
