import type { RateRow } from "./rate-table";
import { type Rates, ratesByUnit } from "./rates";

function chargesAnything(rates: Rates | null): boolean {
  return rates !== null && Object.values(ratesByUnit(rates)).some((rate) => rate > 0);
}

/** The standard rates stand in for a dearer tier's, so they give a lower bound. */
export function lacksPremium({ unlistedTier, rates }: RateRow): boolean {
  return unlistedTier === "priority" && chargesAnything(rates);
}

/** The standard rates stand in for a cheaper tier's, so they give an upper bound, and "at least" would be false. */
export function lacksDiscount({ unlistedTier, rates }: RateRow): boolean {
  return (unlistedTier === "batch" || unlistedTier === "flex") && chargesAnything(rates);
}

/** A write that is kept for an hour costs more than the plain write that it is then charged as. */
export function lacksHourRate({ rates }: RateRow): boolean {
  return rates !== null && rates.cache_write_1h === null && rates.cache_write > 0;
}
