import { TOTALS } from "@/lib/store/rollups/definitions";
import { merged } from "@/lib/store/rollups/rollup";
import { rowsOf } from "@/lib/store/rollups/rows";
import { aliased, type Sql, sql } from "@/lib/store/sql";
import { type Breakdown, bucketOf, groupsAnd, type Split, type Summed, type Sums, sumCells } from "./breakdown";
import type { Dataset, Selection } from "./dataset";
import { type PaidBroken, paidBroken } from "./paid-broken";
import {
  DOLLARS,
  dayOf,
  IS_PARTIAL,
  IS_PRICEABLE,
  IS_UNDISCOUNTED,
  IS_UNPRICED,
  PRICED_BY,
  PRICED_SUMS,
  priced,
  type Spend,
  spendOf,
  tidy,
} from "./priced";

const PARTS = {
  free: sql`billing = 'free'`,
  paid: sql`billing = 'paid'`,
  refunded: sql`billing = 'refunded'`,
  unlabelled: sql`billing = ''`,
  free_retries: sql`billing = 'free' AND retry`,
};
type Part = keyof typeof PARTS;

const QUANTITIES = ["turns", "dollars", "unpriced", "partial"] as const;
type Measure = `${Part}_${(typeof QUANTITIES)[number]}` | "free_firsts" | "undiscounted";

export interface SpendFigures extends Spend, Record<Part, Spend> {
  cost_per_free_turn_usd: number | null;
  /** Batch and flex turns that are counted at the standard rates, and may have cost less. */
  undiscounted_turns: number;
}

export interface CostFigures extends SpendFigures {
  paid_broken: PaidBroken;
}

const CELL_SUMS = {
  turns: sql`sum(turns)`,
  dollars: sql`sum(${DOLLARS})`,
  unpriced: sql`sumIf(turns, ${IS_UNPRICED})`,
  partial: sql`sumIf(turns, ${IS_PARTIAL})`,
  priceable: sql`sumIf(turns, ${IS_PRICEABLE})`,
  undiscounted: sql`sumIf(turns, ${IS_UNDISCOUNTED})`,
};

const MEASURES = {
  ...Object.fromEntries(
    Object.entries(PARTS).flatMap(([part, isPart]) => [
      [`${part}_turns`, sql`turns * (${isPart})`],
      [`${part}_dollars`, sql`dollars * (${isPart})`],
      [`${part}_unpriced`, sql`unpriced * (${isPart})`],
      [`${part}_partial`, sql`partial * (${isPart})`],
    ]),
  ),
  free_firsts: sql`priceable * (${PARTS.free} AND NOT retry)`,
  undiscounted: sql`undiscounted`,
} as Record<Measure, Sql>;

function figuresOf(sums: Sums<Measure>): SpendFigures {
  const spendOn = (...parts: Part[]): Spend => {
    const sum = (quantity: (typeof QUANTITIES)[number]): number =>
      parts.reduce((total, part) => total + sums[`${part}_${quantity}`], 0);
    return spendOf(sum("turns"), sum("dollars"), sum("unpriced"), sum("partial"));
  };
  const free = spendOn("free");
  return {
    ...spendOn("free", "paid", "refunded", "unlabelled"),
    free,
    paid: spendOn("paid"),
    refunded: spendOn("refunded"),
    unlabelled: spendOn("unlabelled"),
    free_retries: spendOn("free_retries"),
    cost_per_free_turn_usd:
      free.cost_usd === null || sums.free_firsts === 0 ? null : tidy(free.cost_usd / sums.free_firsts),
    undiscounted_turns: sums.undiscounted,
  };
}

function sumSpend(data: Dataset, selection: Selection, split: Split): Promise<Summed<Measure>> {
  const rows = rowsOf(data, TOTALS, selection, ["billing", "retry", ...PRICED_BY, ...PRICED_SUMS], split);
  const alikeKeys = groupsAnd(split, "billing", "retry", ...PRICED_BY);
  const alike = sql`(
    SELECT ${alikeKeys}, ${bucketOf(split)} AS bucket, ${dayOf(sql`at`)} AS day, ${aliased(merged(TOTALS, PRICED_SUMS))}
    FROM ${rows} GROUP BY ${alikeKeys}, bucket, day)`;
  const keys = groupsAnd(split, "bucket", "billing", "retry");
  const cells = sql`(SELECT ${keys}, ${aliased(CELL_SUMS)} FROM ${priced(data, selection, alike)} GROUP BY ${keys})`;
  return sumCells(data, cells, MEASURES, split, [MEASURES.free_dollars, MEASURES.free_turns, sql`dollars`]);
}

/** The cost figures that are plain sums. */
export async function spend(data: Dataset, selection: Selection, split: Split): Promise<Breakdown<SpendFigures>> {
  return (await sumSpend(data, selection, split)).present(figuresOf);
}

export async function cost(data: Dataset, selection: Selection, split: Split): Promise<Breakdown<CostFigures>> {
  const [summed, paidBrokenAt] = await Promise.all([
    sumSpend(data, selection, split),
    paidBroken(data, selection, split),
  ]);
  return summed.present((sums, position) => ({ ...figuresOf(sums), paid_broken: paidBrokenAt(position) }));
}
