import { lacksDiscount, lacksHourRate, lacksPremium } from "@/lib/pricing/gaps";
import type { OwnPrice } from "@/lib/pricing/own-price";
import { findRateRow } from "@/lib/pricing/rate-table";
import {
  type ByUnit,
  type Charge,
  HOUR_WRITES,
  isTokens,
  itemise,
  PRICED_WITHIN_WHOLE,
  REASONING,
  REQUESTS,
} from "@/lib/pricing/rates";
import { type ListedTurn, rateTableFor } from "./listed-turn";

/** How rates came to one turn's cost. */
export interface CostBreakdown {
  /** They add up to the cost. */
  charges: Charge[];
  /** Token counts that have a rate and were not sent. */
  unsent: ("input_tokens" | "output_tokens")[];
  /** Counts that were sent and need a rate of their own. */
  unrated: string[];
  lacksPremium: boolean;
  lacksDiscount: boolean;
  hasMinimum: boolean;
}

/** A part of the input or output counts only if that whole was sent. */
function listCounts(turn: ListedTurn): ByUnit {
  const { input_tokens, cache_read_tokens, cache_write_tokens, output_tokens } = turn;
  const counts = {
    ...turn.extra_usage,
    ...{ input_tokens, cache_read_tokens, cache_write_tokens, output_tokens },
    [HOUR_WRITES]: turn.cache_write_1h_tokens,
    [REASONING]: turn.reasoning_tokens,
    [REQUESTS]: Number((input_tokens ?? output_tokens) !== null),
  };
  const hasWhole = (unit: string): boolean =>
    !isTokens(unit) || (unit.startsWith("output_") ? output_tokens : input_tokens) !== null;
  return Object.fromEntries(
    Object.entries(counts).flatMap(([unit, count]) => (count && hasWhole(unit) ? [[unit, count]] : [])),
  );
}

export function explainCost(turn: ListedTurn, prices: readonly OwnPrice[]): CostBreakdown {
  const row = findRateRow(rateTableFor(turn, prices), Date.parse(turn.ts), 0);
  // Only the rates depend on the size, and the turn has those.
  const [rates, hasMinimum] = [turn.price, row.hasMinimum];
  const counts = listCounts(turn);
  const charged = (unit: string): boolean => row.byTokens || !isTokens(unit);
  const needsRate = (unit: string): boolean =>
    unit in counts && !PRICED_WITHIN_WHOLE.includes(unit) && !Object.hasOwn(rates?.extra_usage ?? {}, unit);
  return {
    charges: rates ? itemise(counts, rates).filter(({ unit, count }) => count !== 0 && charged(unit)) : [],
    unsent: (["input", "output"] as const).flatMap((side) =>
      rates?.[side] && turn[`${side}_tokens`] === null ? [`${side}_tokens` as const] : [],
    ),
    unrated: [
      ...(turn.cache_write_1h_tokens && lacksHourRate(row) ? [HOUR_WRITES] : []),
      ...Object.keys(turn.extra_usage).filter(needsRate),
    ],
    lacksPremium: lacksPremium(row),
    lacksDiscount: lacksDiscount(row),
    hasMinimum,
  };
}
