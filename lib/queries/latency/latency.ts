import { partitionPoint } from "@/lib/records/partition-point";
import { LATENCY } from "@/lib/store/rollups/latency";
import { keeps } from "@/lib/store/rollups/rows";
import type { Breakdown, Group, Split, Timed } from "../breakdown";
import type { Dataset, Selection } from "../dataset";
import { type Cell, readCells } from "./cells";
import { Histogram } from "./histogram";

/** Past this many, it is quicker to wait and read only the groups that are listed. */
const MOST_CELLS_AT_ONCE = 10_000;

export const LATENCY_FIGURES = ["duration_p50_ms", "duration_p95_ms", "ttft_p50_ms", "ttft_p95_ms"] as const;

/** Of answered calls, within 2%. Null where none of them gives the time. */
export type Latency = Record<(typeof LATENCY_FIGURES)[number], number | null>;

function measureLatency(cells: readonly Cell[] = []): Latency {
  const [duration, ttft] = [new Histogram(), new Histogram()];
  for (const cell of cells) {
    duration.add(...cell.durations);
    ttft.add(...cell.ttfts);
  }
  return {
    duration_p50_ms: duration.quantile(0.5),
    duration_p95_ms: duration.quantile(0.95),
    ttft_p50_ms: ttft.quantile(0.5),
    ttft_p95_ms: ttft.quantile(0.95),
  };
}

/**
 * Adds latency to the total and rows of a breakdown that is being read for the same selection and groups, and to
 * their series if `split` has buckets.
 */
export async function withLatency<Figures>(
  data: Dataset,
  selection: Selection,
  split: Split,
  reading: Promise<Breakdown<Figures>>,
): Promise<Breakdown<Figures & Latency>> {
  const { groupBy, buckets } = split;
  const keyOf = (group: Group): string[] => groupBy.map((name) => group[name] ?? "");
  const [{ total, rows }, allCells] = await Promise.all([
    reading,
    keeps(LATENCY, selection, split) ? readCells(data, selection, split, undefined, MOST_CELLS_AT_ONCE) : undefined,
  ]);
  const listed = rows.length < split.limit || groupBy.length === 0 ? undefined : rows.map(({ group }) => keyOf(group));
  const cells = allCells ?? (await readCells(data, selection, split, listed)) ?? [];

  function timed(figures: Timed<Figures>, own: readonly Cell[] = []): Timed<Figures & Latency> {
    const byBucket = buckets && Map.groupBy(own, ({ start }) => partitionPoint(buckets, (at) => at <= start) - 1);
    const series = figures.series?.map((bucket, index) => ({ ...bucket, ...measureLatency(byBucket?.get(index)) }));
    return { ...figures, ...measureLatency(own), series } as Timed<Figures & Latency>;
  }
  const groups = Map.groupBy(cells, ({ key }) => JSON.stringify(key));
  return {
    total: timed(total, cells),
    rows: rows.map((row) => ({ ...timed(row, groups.get(JSON.stringify(keyOf(row.group)))), group: row.group })),
  };
}
