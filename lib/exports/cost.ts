import type { Breakdown, Split } from "@/lib/queries/breakdown";
import { BILLING_PARTS, type CostFigures, type SpendFigures, TOKEN_SUMS } from "@/lib/queries/cost";
import { LATENCY_FIGURES, type Latency } from "@/lib/queries/latency/latency";
import type { Spend } from "@/lib/queries/priced";
import { isFloor } from "@/lib/text/spend";
import { csvOf } from "./tables";

/** A line of a CSV, by column. An unknown figure is null, and is written as an empty cell. */
export type Cells = Record<string, string | number | boolean | null>;

const LINES_PER_PAGE = 1000;

/** `cost_partial` says what a page says with "at least". */
function amountCells(spend: Spend, prefix: string): Cells {
  return {
    [`${prefix}turns`]: spend.turns,
    [`${prefix}cost_usd`]: spend.cost_usd,
    [`${prefix}cost_partial`]: isFloor(spend),
  };
}

/** The cost, the tokens and the split by billing, each column's name after `prefix`. */
export function spendCells(figures: SpendFigures, prefix = ""): Cells {
  const counts = ["unpriced_turns", "partial_turns", "undiscounted_turns", ...TOKEN_SUMS] as const;
  return Object.assign(
    amountCells(figures, prefix),
    Object.fromEntries(counts.map((name) => [prefix + name, figures[name]])),
    ...BILLING_PARTS.map((part) => amountCells(figures[part], `${prefix}${part}_`)),
  );
}

function costCells(figures: CostFigures & Latency): Cells {
  const { free_retries, cost_per_free_turn_usd, cost_per_free_turn_partial, paid_broken } = figures;
  return {
    ...spendCells(figures),
    ...amountCells(free_retries, "free_retries_"),
    cost_per_free_turn_usd,
    cost_per_free_turn_partial,
    ...amountCells(paid_broken, "paid_broken_"),
    paid_broken_users: paid_broken.users,
    paid_broken_charged: paid_broken.charged,
    ...Object.fromEntries(LATENCY_FIGURES.map((name) => [name, figures[name]])),
  };
}

/** With the zone's offset, so that November in Shanghai does not read as 31 October. */
function localTime(time: string, timeZone: string): string {
  return Temporal.Instant.from(time).toString(timeZone === "UTC" ? { fractionalSecondDigits: 3 } : { timeZone });
}

/** A line for each group, or for each of its buckets. There is none for the total, so that columns can be summed. */
export function costCsv(
  { total, rows }: Breakdown<CostFigures & Latency>,
  split: Split,
  tz: string,
): AsyncGenerator<string> {
  // Lines are lists, since the writer would read the dot in `tag.NAME` as a path.
  const linesOf = (row: (typeof rows)[number]): unknown[][] => {
    const group = split.groupBy.map((name) => row.group[name]);
    const line = (figures: CostFigures & Latency, ...start: string[]): unknown[] => [
      ...group,
      ...start,
      ...Object.values(costCells(figures)),
    ];
    return row.series?.map((bucket) => line(bucket, localTime(bucket.start, tz))) ?? [line(row)];
  };
  async function* pages(): AsyncGenerator<unknown[][]> {
    const step = Math.ceil(LINES_PER_PAGE / (split.buckets?.length || 1));
    for (let first = 0; first < rows.length; first += step) yield rows.slice(first, first + step).flatMap(linesOf);
  }
  // With no rows, the total still has every figure's name.
  return csvOf([...split.groupBy, ...(split.buckets ? ["start"] : []), ...Object.keys(costCells(total))], pages());
}
