import { LRUCache } from "lru-cache";
import type { ServiceTier } from "@/lib/records/types";
import { DAY, NO_END, type Span } from "@/lib/time/units";
import { ascending, type CatalogueEntry, findInCatalogue, type ModelRef, TIME_OF_DAY_STEPS } from "./catalogue";
import { type OwnPrice, ownPricesFor } from "./own-price";
import { standardOwnRates, tierOwnRates } from "./own-rates";
import { type Rates, REQUESTS, ratesFromUnits } from "./rates";

/** A model's rates on one tier over some days, times of day and prompt sizes. Its rows cover every turn exactly once. */
export interface RateRow {
  days: Span;
  timeOfDay: Span;
  size: Span;
  /** Null where there is no price. */
  rates: Rates | null;
  /** The catalogue's name for the model, or null for a user's own price. */
  catalogue: string | null;
  /** False for a model that is charged only by the second, page or character. */
  byTokens: boolean;
  /** The tier that was asked for, if no rates are known for it and these are the standard ones. */
  unlistedTier?: ServiceTier;
  hasMinimum: boolean;
}

const UNPRICED: RateRow = {
  days: { from: 0, to: NO_END },
  timeOfDay: { from: 0, to: DAY },
  size: { from: 0, to: 2 ** 32 },
  rates: null,
  catalogue: null,
  byTokens: false,
  hasMinimum: false,
};

function between(steps: number[], end: number): Span[] {
  return steps.map((from, index) => ({ from, to: steps[index + 1] ?? end }));
}

function listCatalogueRows(entry: CatalogueEntry, tier: ServiceTier | undefined): RateRow[] {
  const { name: catalogue, hasMinimum } = entry;
  const unlistedTier = tier && entry.hasTier(tier) ? undefined : tier;
  return between(ascending([0, ...entry.changes]), NO_END).flatMap((days) =>
    between(entry.variesByTimeOfDay ? TIME_OF_DAY_STEPS : [0], DAY).flatMap((timeOfDay) =>
      between(entry.sizeSteps, UNPRICED.size.to).map((size) => {
        const listed = entry.ratesAt(days.from + timeOfDay.from, size.from, tier);
        // The catalogue lists no rate for tokens that are free: all of a free model's, or where only a request costs.
        const byTokens = "input_tokens" in listed || Object.keys(listed).every((unit) => unit === REQUESTS);
        return { days, timeOfDay, size, rates: ratesFromUnits(listed), catalogue, byTokens, unlistedTier, hasMinimum };
      }),
    ),
  );
}

interface Listing {
  entry: CatalogueEntry | undefined;
  rows: Map<ServiceTier | undefined, RateRow[]>;
}

const listings = new LRUCache<string, Listing, ModelRef>({
  max: 10_000,
  memoMethod: (_key, _stale, { context }) => ({ entry: findInCatalogue(context), rows: new Map() }),
});

/** The one pricer: the user's own price for the date, else the catalogue's. With no tier, the standard one. */
export function rateTable(ref: ModelRef, prices: readonly OwnPrice[], tier?: ServiceTier): RateRow[] {
  const { entry, rows } = listings.memo(JSON.stringify([ref.provider, ref.model]), { context: ref });
  const listed = rows.get(tier) ?? (entry ? listCatalogueRows(entry, tier) : [UNPRICED]);
  rows.set(tier, listed);

  const own = ownPricesFor(ref.model, prices);
  const periods = between(ascending(own.map((price) => Date.parse(price.from))), NO_END);
  const ownFrom = periods[0]?.from;
  if (ownFrom === undefined) return listed;
  const ownRows = periods.flatMap((days): RateRow[] => {
    const price = own.find(({ from }) => Date.parse(from) <= days.from);
    if (!price) return [];
    const onTier = tier && tierOwnRates(price, tier, entry);
    const rates = onTier ?? standardOwnRates(price);
    return [{ ...UNPRICED, days, rates, byTokens: true, unlistedTier: onTier ? undefined : tier }];
  });
  const earlier = listed
    .filter((row) => row.days.from < ownFrom)
    .map((row) => ({ ...row, days: { from: row.days.from, to: Math.min(row.days.to, ownFrom) } }));
  return [...earlier, ...ownRows];
}

/** The row for a call at this time whose largest prompt has this many tokens. */
export function findRateRow(table: readonly RateRow[], time: number, promptTokens: number): RateRow {
  const holds = ({ from, to }: Span, value: number): boolean => from <= value && value < to;
  const fits = (row: RateRow): boolean =>
    holds(row.days, time) && holds(row.timeOfDay, time % DAY) && holds(row.size, promptTokens);
  return table.find(fits) ?? UNPRICED;
}
