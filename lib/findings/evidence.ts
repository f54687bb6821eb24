import { spanOfBuckets, type Timeline } from "@/lib/queries/findings/timeline";
import { overlaps } from "@/lib/store/span-tree";
import { DAY, floorTo, HOUR, iso, MINUTE, type Span } from "@/lib/time/units";
import { covers, type Stretch } from "./history";
import type { BarsEvidence, SeriesEvidence, Unit } from "./types";

const MOST_POINTS = 50;
const INTERVALS = [5 * MINUTE, 15 * MINUTE, 30 * MINUTE, HOUR, 2 * HOUR, 6 * HOUR, 12 * HOUR, DAY];

/** A chart shows half an episode's length on either side of it, and at least this many points. */
const POINTS_AROUND = 4;

interface Plotted {
  part: readonly number[];
  /** With it, the chart shows `part` divided by it. */
  whole?: readonly number[];
  stretch: Stretch;
  line?: SeriesEvidence["line"];
}

type Axis = Span & { interval: number };

/** The finest even step over an episode and its surroundings that cuts no bucket in which there is something to show. */
function chooseAxis(timeline: Timeline, { part, whole = part, stretch }: Plotted): Axis {
  const filled = whole.flatMap((value, at) => (value || at === stretch.first ? spanOfBuckets(timeline, at, at) : []));
  const episode = spanOfBuckets(timeline, stretch.first, stretch.last);
  const [opening, end] = [filled[0]?.from ?? episode.from, filled.at(-1)?.to ?? episode.to];
  const length = Math.min(episode.to, end) - episode.from;
  const axisFor = (interval: number): Axis => {
    const margin = Math.max(length / 2, POINTS_AROUND * interval);
    const from = floorTo(Math.max(opening, episode.from - margin), interval);
    return { from, to: Math.ceil(Math.min(end, episode.to + margin) / interval) * interval, interval };
  };
  const fits = ({ from, to, interval }: Axis): boolean =>
    to - from <= MOST_POINTS * interval &&
    filled.every((span) => !overlaps(span, { from, to }) || span.to <= floorTo(span.from, interval) + interval);
  return INTERVALS.map(axisFor).find(fits) ?? axisFor(DAY * Math.max(1, Math.ceil((2 * length) / MOST_POINTS / DAY)));
}

/** A figure over an episode, with some of what came before and after it. */
export function seriesEvidence(timeline: Timeline, caption: string, unit: Unit, plotted: Plotted): SeriesEvidence {
  const { from, to, interval } = chooseAxis(timeline, plotted);
  const sums = Array.from({ length: (to - from) / interval }, () => ({ part: 0, whole: 0, bad: false }));
  for (const [bucket, start] of timeline.starts.entries()) {
    const point = sums[Math.floor((start - from) / interval)];
    if (!point) continue;
    point.part += plotted.part[bucket] ?? 0;
    point.whole += plotted.whole?.[bucket] ?? 0;
    point.bad ||= covers(plotted.stretch, bucket);
  }
  const points = sums.map(({ part, whole, bad }, index) => {
    const value = !plotted.whole ? part : whole > 0 ? part / whole : null;
    return { start: iso(from + index * interval), value, bad };
  });
  return { type: "series", caption, unit, interval, points, ...(plotted.line && { line: plotted.line }) };
}

export type Bar = readonly [label: string, value: number | null | undefined, bad?: boolean];

/** A few figures side by side. One that is unknown is left out. */
export function barsEvidence(caption: string, unit: Unit, bars: readonly Bar[]): BarsEvidence {
  const known = bars.flatMap(([label, value, bad = false]) => (typeof value === "number" ? { label, value, bad } : []));
  return { type: "bars", caption, unit, bars: known };
}

const MOST_CALLS = 12;

/** A figure for each call of a run, bad from index `badFrom` on. Of a long run, evenly spaced calls are shown. */
export function callsEvidence(
  caption: string,
  unit: Unit,
  values: readonly (number | null)[],
  badFrom: number,
): BarsEvidence {
  const shown = Math.min(values.length, MOST_CALLS);
  const calls = Array.from({ length: shown }, (_, bar) =>
    Math.round((bar * (values.length - 1)) / Math.max(1, shown - 1)),
  );
  return barsEvidence(
    caption,
    unit,
    calls.map((call) => [`Call ${call + 1}`, values[call], call >= badFrom]),
  );
}
