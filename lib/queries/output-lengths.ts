import { LAST_LENGTH_BIN, LENGTH_BINS, LENGTHS, NO_LIMIT } from "@/lib/store/rollups/definitions";
import { merged } from "@/lib/store/rollups/rollup";
import { rowsOf } from "@/lib/store/rollups/rows";
import { aliased, sql } from "@/lib/store/sql";
import { share } from "./breakdown";
import type { Dataset, Selection } from "./dataset";

const MOST_BARS = 50;
const MOST_CAPS = 3;

export interface LengthBar {
  from: number;
  /** Exclusive. Null for the last bar, which holds the long tail. */
  to: number | null;
  turns: number;
  cut: number;
}

/** How long the judged replies were. */
export interface OutputLengths {
  turns: number;
  bars: LengthBar[];
  /** The caps under which most turns were cut, then most were sent. A null cap is "none was sent". */
  caps: { cap: number | null; turns: number; cut: number; longest: number }[];
  reasoning_share: number | null;
  reasoning_share_of_cut: number | null;
}

type Row = Record<"by_cap" | "bin" | "cap" | "turns" | "cut" | "longest", number> &
  Record<"reasoning" | "reasoned_output" | "cut_reasoning" | "cut_reasoned_output", number>;

export async function outputLengths(data: Dataset, selection: Selection): Promise<OutputLengths> {
  const rows = rowsOf(data, LENGTHS, selection, ["bin", "cap", ...Object.keys(LENGTHS.measures)]);
  const sums = aliased(merged(LENGTHS));
  const answer = await data.engine.query<Row>(sql`
    SELECT grouping(bin) AS by_cap, bin, cap, ${sums} FROM (SELECT bin, cap, ${sums} FROM ${rows} GROUP BY bin, cap)
    GROUP BY GROUPING SETS ((bin), (cap)) ORDER BY sum(cut) DESC, sum(turns) DESC, cap LIMIT 1000 BY by_cap`);
  const bins = answer.data.filter((row) => !row.by_cap).sort((a, b) => a.bin - b.bin);
  const caps = answer.data.filter((row) => row.by_cap).slice(0, MOST_CAPS);
  return {
    turns: total(bins, "turns"),
    bars: barsOf(bins),
    caps: caps.map(({ cap, turns, cut, longest }) => ({ cap: cap === NO_LIMIT ? null : cap, turns, cut, longest })),
    reasoning_share: share(total(bins, "reasoning"), total(bins, "reasoned_output")),
    reasoning_share_of_cut: share(total(bins, "cut_reasoning"), total(bins, "cut_reasoned_output")),
  };
}

function total(rows: readonly Row[], name: keyof Row): number {
  return rows.reduce((sum, row) => sum + row[name], 0);
}

/** The bin by which `part` of the count has been reached. */
function quantile(bins: readonly Row[], name: "turns" | "cut", part: number): number {
  let remaining = part * total(bins, name);
  for (const row of bins) {
    remaining -= row[name];
    if (remaining <= 0) return row.bin;
  }
  return 0;
}

/** Even bars over the bulk of the turns and of the cut ones, so that a few outliers do not squash a wall flat. */
function barsOf(bins: readonly Row[]): LengthBar[] {
  if (bins.length === 0) return [];
  const reach = Math.min(
    1.1 * Math.max(quantile(bins, "turns", 0.99), quantile(bins, "cut", 0.95)),
    LAST_LENGTH_BIN / 2,
  );
  const finest = (LENGTH_BINS.find(({ below }) => reach < below) ?? LENGTH_BINS[0]).width;
  const width = finest * Math.max(1, Math.ceil(reach / finest / MOST_BARS));
  const count = Math.floor(reach / width) + 1;
  const bars: LengthBar[] = Array.from({ length: count + 1 }, (_, index) => {
    const from = index === 0 ? 0 : index * width + 1;
    return { from, to: index < count ? (index + 1) * width + 1 : null, turns: 0, cut: 0 };
  });
  for (const { bin, turns, cut } of bins) {
    const bar = bars[Math.min(Math.floor(bin / width), count)] as LengthBar;
    bar.turns += turns;
    bar.cut += cut;
  }
  return bars;
}
