import type { ServiceTier } from "@/lib/records/types";
import { NO_END } from "@/lib/time/units";
import type { CatalogueEntry } from "./catalogue";
import type { OwnPrice, TokenRates } from "./own-price";
import { type ByUnit, HOUR_WRITES, isTokens, type Rates, ratesByUnit, ratesFromUnits } from "./rates";

function byUnit({ input, output, cache_read, cache_write, cache_write_1h }: TokenRates): ByUnit {
  const rates = {
    input_tokens: input,
    output_tokens: output,
    cache_read_tokens: cache_read,
    cache_write_tokens: cache_write,
    [HOUR_WRITES]: cache_write_1h,
  };
  return Object.fromEntries(
    Object.entries(rates).flatMap(([unit, rate]) => (typeof rate === "number" ? [[unit, rate]] : [])),
  );
}

/** Changes each token rate as `from` changes to `to`. One that they lack follows the input or the output. */
function scale(rates: ByUnit, from: ByUnit, to: ByUnit): ByUnit {
  const factor = (unit: string): number | undefined => {
    const [before, after] = [from[unit], to[unit]];
    return before && after !== undefined ? after / before : undefined;
  };
  return Object.fromEntries(
    Object.entries(rates).map(([unit, rate]) => {
      const side = unit.startsWith("output_") ? "output_tokens" : "input_tokens";
      return [unit, isTokens(unit) ? Number((rate * (factor(unit) ?? factor(side) ?? 1)).toPrecision(13)) : rate];
    }),
  );
}

export function standardOwnRates(price: OwnPrice): Rates {
  return ratesFromUnits({ ...byUnit(price), ...price.extra_usage });
}

/**
 * An own price on a tier: the rates that it gives for the tier, else its standard rates with the discount or premium
 * that the catalogue has for the model today. Undefined if neither knows the tier.
 */
export function tierOwnRates(price: OwnPrice, tier: ServiceTier, entry: CatalogueEntry | undefined): Rates | undefined {
  const standard = ratesByUnit(standardOwnRates(price));
  const given = price.tiers?.[tier];
  if (given) return ratesFromUnits({ ...scale(standard, standard, byUnit(given)), ...byUnit(given) });
  if (!entry?.hasTier(tier)) return undefined;
  return ratesFromUnits(scale(standard, entry.ratesAt(NO_END, 0), entry.ratesAt(NO_END, 0, tier)));
}
