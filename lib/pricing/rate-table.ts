import type { ModelPrice } from "@pydantic/genai-prices";
import { LRUCache } from "lru-cache";
import { DAY, NO_END, type Span } from "@/lib/time/units";
import { ascending, findInCatalogue, type ModelRef, sizeStepsOf, TIME_OF_DAY_STEPS } from "./catalogue";
import { type OwnPrice, ownPricesFor } from "./own-price";

/** Dollars per million tokens. */
export interface Rates {
  input: number;
  output: number;
  cache_read: number;
  cache_write: number;
}

/** A model's rates over some days, times of day and input sizes. A model's rows cover every turn exactly once. */
export interface RateRow {
  days: Span;
  timeOfDay: Span;
  size: Span;
  /** Null where there is no price. */
  rates: Rates | null;
  /** The catalogue's name for the model, or null for a user's own price. */
  catalogue: string | null;
}

const ALL_DAY: Span = { from: 0, to: DAY };
const ANY_SIZE: Span = { from: 0, to: 2 ** 32 };
const UNPRICED: RateRow = {
  days: { from: 0, to: NO_END },
  timeOfDay: ALL_DAY,
  size: ANY_SIZE,
  rates: null,
  catalogue: null,
};

function between(steps: number[], end: number): Span[] {
  return steps.map((from, index) => ({ from, to: steps[index + 1] ?? end }));
}

/** A cache rate that is not given is the input rate. */
function completeRates(input: number, output: number, cacheRead?: number | null, cacheWrite?: number | null): Rates {
  return { input, output, cache_read: cacheRead ?? input, cache_write: cacheWrite ?? input };
}

function ratesAtSize(price: ModelPrice, size: number): Rates | null {
  const rate = (key: string): number | undefined => {
    const value = price[key];
    return typeof value === "object" ? (value.tiers.findLast((tier) => size > tier.start)?.price ?? value.base) : value;
  };
  const input = rate("input_mtok");
  // The catalogue lists a free model with no prices at all, and one billed by the hour or page with other units.
  if (input === undefined && Object.keys(price).length > 0) return null;
  return completeRates(input ?? 0, rate("output_mtok") ?? 0, rate("cache_read_mtok"), rate("cache_write_mtok"));
}

const catalogueRows = new LRUCache<string, RateRow[], ModelRef>({
  max: 10_000,
  memoMethod: (_key, _stale, { context }) => {
    const entry = findInCatalogue(context);
    if (!entry) return [UNPRICED];
    return between(ascending([0, ...entry.changes]), NO_END).flatMap((days) =>
      between(entry.variesByTimeOfDay ? TIME_OF_DAY_STEPS : [0], DAY).flatMap((timeOfDay) => {
        const price = entry.priceAt(days.from + timeOfDay.from);
        return between(sizeStepsOf([price]), ANY_SIZE.to).map((size) => ({
          days,
          timeOfDay,
          size,
          rates: ratesAtSize(price, size.from),
          catalogue: entry.name,
        }));
      }),
    );
  },
});

/** The one pricer: the user's own price for the date, else the catalogue's. */
export function rateTable(ref: ModelRef, prices: readonly OwnPrice[]): RateRow[] {
  const own = ownPricesFor(ref.model, prices);
  const periods = between(ascending(own.map((price) => Date.parse(price.from))), NO_END);
  const ownRows = periods.flatMap((days): RateRow[] => {
    const price = own.find(({ from }) => Date.parse(from) <= days.from);
    if (!price) return [];
    return [
      { ...UNPRICED, days, rates: completeRates(price.input, price.output, price.cache_read, price.cache_write) },
    ];
  });
  const ownFrom = periods[0]?.from ?? NO_END;
  const earlier = catalogueRows
    .memo(JSON.stringify([ref.provider, ref.model]), { context: ref })
    .filter((row) => row.days.from < ownFrom)
    .map((row) => ({ ...row, days: { from: row.days.from, to: Math.min(row.days.to, ownFrom) } }));
  return [...earlier, ...ownRows];
}
