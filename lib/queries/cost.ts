import { FREE_USERS, SPEND, TOTALS } from "@/lib/store/rollups/definitions";
import { asStored, merged, type Rollup } from "@/lib/store/rollups/rollup";
import { keeps, rowsOf } from "@/lib/store/rollups/rows";
import { aliased, type Sql, sql } from "@/lib/store/sql";
import { type Breakdown, bucketOf, groupsAnd, type Split, type Summed, type Sums, sumCells } from "./breakdown";
import type { Dataset, Selection } from "./dataset";
import { type PaidBroken, paidBroken } from "./paid-broken";
import {
  DOLLARS,
  dayOf,
  IS_PARTIAL,
  IS_PRICED,
  IS_UNDISCOUNTED,
  IS_UNPRICED,
  LOWERS_COST_PER_TURN,
  PRICED_BY,
  PRICED_SUMS,
  priced,
  type Spend,
  spendOf,
  tidy,
} from "./priced";
import { lastRateChange } from "./rate-rows";

const PARTS = {
  free: sql`billing = 'free'`,
  paid: sql`billing = 'paid'`,
  refunded: sql`billing = 'refunded'`,
  unlabelled: sql`billing = ''`,
  free_retries: sql`billing = 'free' AND retry`,
};
type Part = keyof typeof PARTS;

/** Every turn is in exactly one of these. */
export const BILLING_PARTS = ["free", "paid", "refunded", "unlabelled"] as const satisfies Part[];

/** For each sum of tokens, its column in the rollup and the one that counts the turns which can give it. */
const TOKENS = {
  input_tokens: ["input_sum", "with_input_tokens"],
  cache_read_tokens: ["cache_read_sum", "with_input_tokens"],
  cache_write_tokens: ["cache_write_sum", "with_input_tokens"],
  output_tokens: ["output_sum", "with_output_tokens"],
  reasoning_tokens: ["reasoning_sum", "with_output_tokens"],
} as const;
type TokenSum = keyof typeof TOKENS;
export const TOKEN_SUMS = Object.keys(TOKENS) as TokenSum[];
const TOKEN_COLUMNS = [...new Set(Object.values(TOKENS).flat())];

/** Null where there are turns and none of them gives its input, or its output. */
export type TokenSums = Record<TokenSum, number | null>;

type Quantity = "turns" | "dollars" | "unpriced" | "partial";
type Measure =
  `${Part}_${Quantity}` | (typeof TOKEN_COLUMNS)[number] | "free_firsts" | "free_understated" | "undiscounted";

export interface SpendFigures extends Spend, TokenSums, Record<Part, Spend> {
  cost_per_free_turn_usd: number | null;
  /** The cost per free turn is a lower bound. */
  cost_per_free_turn_partial: boolean;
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
  priced: sql`sumIf(turns, ${IS_PRICED})`,
  understated: sql`sumIf(turns, ${LOWERS_COST_PER_TURN})`,
  ...merged(SPEND, TOKEN_COLUMNS),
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
  free_firsts: sql`priced * (${PARTS.free} AND NOT retry)`,
  free_understated: sql`understated * (${PARTS.free})`,
  ...asStored("undiscounted", ...TOKEN_COLUMNS),
} as Record<Measure, Sql>;

export const COST_SORTS = ["cost", "free_cost", "turns"] as const;
export type CostSort = (typeof COST_SORTS)[number];

/** What each ranks groups by, before their number of turns. */
const ORDERS: Record<CostSort, Sql[]> = {
  cost: [sql`dollars`],
  free_cost: [MEASURES.free_dollars, MEASURES.free_turns, sql`dollars`],
  turns: [],
};

export interface SpendSplit extends Split {
  /** By default `turns`, or `free_cost` with `worstFirst`. */
  sort?: CostSort;
}

function figuresOf(sums: Sums<Measure>): SpendFigures {
  const spendOn = (...parts: Part[]): Spend => {
    const sum = (quantity: Quantity): number => parts.reduce((total, part) => total + sums[`${part}_${quantity}`], 0);
    return spendOf(sum("turns"), sum("dollars"), sum("unpriced"), sum("partial"));
  };
  const all = spendOn(...BILLING_PARTS);
  const tokens = {} as TokenSums;
  for (const name of TOKEN_SUMS) {
    const [sum, given] = TOKENS[name];
    tokens[name] = all.turns > 0 && sums[given] === 0 ? null : sums[sum];
  }
  const hasFirsts = sums.free_firsts > 0;
  return {
    ...all,
    ...tokens,
    free: spendOn("free"),
    paid: spendOn("paid"),
    refunded: spendOn("refunded"),
    unlabelled: spendOn("unlabelled"),
    free_retries: spendOn("free_retries"),
    cost_per_free_turn_usd: hasFirsts ? tidy(sums.free_dollars / sums.free_firsts) : null,
    cost_per_free_turn_partial: hasFirsts && sums.free_understated > 0,
    undiscounted_turns: sums.undiscounted,
  };
}

function chooseRollup(selection: Selection, split: Split): Rollup {
  const isFreeOnly = selection.filters.billing?.join() === "free";
  const smallestFirst = isFreeOnly ? [SPEND, FREE_USERS] : [SPEND];
  return smallestFirst.find((rollup) => keeps(rollup, selection, split)) ?? TOTALS;
}

function sumSpend(data: Dataset, selection: Selection, split: SpendSplit): Promise<Summed<Measure>> {
  const sums = [...new Set([...PRICED_SUMS, ...TOKEN_COLUMNS])];
  const rollup = chooseRollup(selection, split);
  const day = lastRateChange(data, selection, dayOf(sql`at`));
  const rows = rowsOf(data, rollup, selection, ["billing", "retry", ...PRICED_BY, ...sums], split);
  const alikeKeys = groupsAnd(split, "billing", "retry", ...PRICED_BY);
  const alike = sql`(
    SELECT ${alikeKeys}, ${bucketOf(split)} AS bucket, ${day} AS day, ${aliased(merged(rollup, sums))}
    FROM ${rows} GROUP BY ${alikeKeys}, bucket, day)`;
  const keys = groupsAnd(split, "bucket", "billing", "retry");
  const cells = sql`(SELECT ${keys}, ${aliased(CELL_SUMS)} FROM ${priced(data, selection, alike)} GROUP BY ${keys})`;
  return sumCells(data, cells, MEASURES, split, ORDERS[split.sort ?? (split.worstFirst ? "free_cost" : "turns")]);
}

/** The cost figures that are plain sums. */
export async function spend(data: Dataset, selection: Selection, split: SpendSplit): Promise<Breakdown<SpendFigures>> {
  return (await sumSpend(data, selection, split)).present(figuresOf);
}

export async function cost(data: Dataset, selection: Selection, split: SpendSplit): Promise<Breakdown<CostFigures>> {
  const [summed, paidBrokenAt] = await Promise.all([
    sumSpend(data, selection, split),
    paidBroken(data, selection, split),
  ]);
  return summed.present((sums, position) => ({ ...figuresOf(sums), paid_broken: paidBrokenAt(position) }));
}
