import type { Timeline } from "@/lib/queries/findings/timeline";
import { DAY, floorTo, HOUR, iso, MINUTE } from "@/lib/time/units";
import { covers, type Stretch } from "./history";
import type { BarsEvidence, SeriesEvidence, Unit } from "./types";

const MOST_POINTS = 50;
const INTERVALS = [5 * MINUTE, 15 * MINUTE, 30 * MINUTE, HOUR, 2 * HOUR, 6 * HOUR, 12 * HOUR, DAY];

interface Plotted {
  part: readonly number[];
  /** With it, the chart shows `part` divided by it. */
  whole?: readonly number[];
  stretches: readonly Stretch[];
  line?: SeriesEvidence["line"];
}

/** A figure over the range, in even buckets. */
export function seriesEvidence(timeline: Timeline, caption: string, unit: Unit, plotted: Plotted): SeriesEvidence {
  const { range, starts, first } = timeline;
  const shortest = (range.to - range.from) / MOST_POINTS;
  const interval =
    INTERVALS.find((length) => length >= shortest && length % HOUR === 0) ?? DAY * Math.ceil(shortest / DAY);
  const from = floorTo(range.from, interval);
  const sums = Array.from({ length: Math.ceil((range.to - from) / interval) }, () => ({
    part: 0,
    whole: 0,
    bad: false,
  }));
  for (let bucket = first; bucket < starts.length; bucket++) {
    const point = sums[Math.floor(((starts[bucket] ?? from) - from) / interval)];
    if (!point) continue;
    point.part += plotted.part[bucket] ?? 0;
    point.whole += plotted.whole?.[bucket] ?? 0;
    point.bad ||= covers(plotted.stretches, bucket);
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
