import {
  type ConditionalPrice,
  calcPrice,
  type MatchLogic,
  type ModelInfo,
  type ModelPrice,
  type PriceCalculation,
  type PriceContext,
  waitForUpdate,
} from "@pydantic/genai-prices";
import type { ServiceTier } from "@/lib/records/types";
import { DAY } from "@/lib/time/units";
import { listReadings, type ModelRef, type Reading } from "./hosts";
import { type ByUnit, isTokens } from "./rates";

export type { ModelRef };

export interface CatalogueEntry {
  /** Such as `openai/gpt-4o`. */
  name: string;
  contextWindow: number | undefined;
  /** The dates on which the price changed, in epoch milliseconds. */
  changes: number[];
  variesByTimeOfDay: boolean;
  /** Where its price steps with the size of the prompt, starting with 0. */
  sizeSteps: number[];
  /** Its provider charges a short call as a longer one, which a sum of calls cannot show. */
  hasMinimum: boolean;
  hasTier(tier: ServiceTier): boolean;
  /** A tier that it does not have is at the standard rates. */
  ratesAt(time: number, size: number, tier?: ServiceTier): ByUnit;
}

// No updater is ever installed, so this is the bundled data and nothing is fetched.
const MODELS: ModelInfo[] = ((await waitForUpdate()) ?? []).flatMap((provider) => provider.models);

function pricesOf(model: ModelInfo): ConditionalPrice[] {
  return Array.isArray(model.prices) ? model.prices : [{ prices: model.prices }];
}

function withVariants(model: ModelInfo): ConditionalPrice[] {
  return [...pricesOf(model), ...(model.price_variants ?? [])];
}

function startDate({ constraint }: ConditionalPrice): number {
  return constraint?.type === "start_date" ? Date.parse(constraint.start_date) : 0;
}

function timeOfDayEdges(model: ModelInfo): number[] {
  return withVariants(model).flatMap(({ constraint }) =>
    constraint?.type === "time_of_date"
      ? [constraint.start_time, constraint.end_time].map((time) => Date.parse(`1970-01-02T${time}`) % DAY)
      : [],
  );
}

export function ascending(values: number[]): number[] {
  return [...new Set(values)].sort((a, b) => a - b);
}

/** The input sizes at which a price steps up, starting with 0. */
function findSizeSteps(models: ModelInfo[]): number[] {
  const rates = models.flatMap(withVariants).flatMap(({ prices }) => Object.values(prices));
  const tiers = rates.flatMap((rate) => (typeof rate === "object" ? rate.tiers : []));
  return ascending([0, ...tiers.map((tier) => tier.start + 1)]);
}

function namePatterns(match: MatchLogic): string[] {
  if ("or" in match) return match.or.flatMap(namePatterns);
  if ("and" in match) return match.and.flatMap(namePatterns);
  // The first word is enough to find the model again under any prefix or date; "" matches every name.
  const text = "regex" in match ? match.regex.replace(/^\^/, "") : Object.values(match).join();
  return [/^[a-z]+(?![a-z?*{|])/.exec(text.toLowerCase())?.[0] ?? ""];
}

/** Where any price of the catalogue steps, so that sums taken between the steps can still be priced exactly. */
export const SIZE_STEPS = findSizeSteps(MODELS);
export const TIME_OF_DAY_STEPS = ascending([0, ...MODELS.flatMap(timeOfDayEdges)]);

/** A model whose price varies by time of day has one of these in its name. */
export const TIME_OF_DAY_WORDS = [
  ...new Set(MODELS.filter((model) => timeOfDayEdges(model).length > 0).flatMap((model) => namePatterns(model.match))),
];

/** How a price's key ends, how the name of its count does, and the factor to our units. */
const PRICE_ENDINGS = [
  ["_mtok", "_tokens", 1],
  ["_kcount", "", 1],
  ["_kpages", "_pages", 1],
  ["_mchars", "_characters", 1e-3],
  ["_hours", "_seconds", 1000 / 3600],
] as const;

function ratesAtSize(price: ModelPrice, size: number): ByUnit {
  const rates: Record<string, number> = {};
  for (const [key, value] of Object.entries(price)) {
    const ending = PRICE_ENDINGS.find(([keyEnd]) => key.endsWith(keyEnd));
    if (!ending || value === undefined) continue;
    const rate =
      typeof value === "object" ? (value.tiers.findLast((tier) => size > tier.start)?.price ?? value.base) : value;
    rates[key.replace(ending[0], ending[1])] = rate * ending[2];
  }
  return rates;
}

const TIER_CONTEXTS: Record<ServiceTier, PriceContext> = {
  batch: { processing: "batch" },
  flex: { service_tier: "flex" },
  priority: { service_tier: "priority" },
};

/** These charge half for any model's tokens in a batch, though the catalogue says so only of current models. */
const HALF_PRICE_BATCHES = ["openai", "anthropic"];

function halveTokens(rates: ByUnit): ByUnit {
  return Object.fromEntries(Object.entries(rates).map(([unit, rate]) => [unit, isTokens(unit) ? rate / 2 : rate]));
}

/** Models whose one output rate is that of a medium. */
const SOLE_MEDIA = [
  [/^gpt-image/, "output_image_tokens"],
  [/-tts\b/, "output_audio_tokens"],
] as const;

function makeEntry([name, providerId]: Reading, { provider, model }: PriceCalculation): CatalogueEntry {
  // A model that one provider borrows from another's list does not bring its tiers along.
  const variants = (provider.models.includes(model) && model.price_variants) || [];
  const earliestVariant = (tier: ServiceTier): ConditionalPrice | undefined =>
    variants
      .filter(({ when }) => Object.entries(when).every(([key, value]) => TIER_CONTEXTS[tier][key] === value))
      .sort((a, b) => startDate(a) - startDate(b))[0];
  const isHalved = (tier?: ServiceTier): boolean =>
    tier === "batch" && HALF_PRICE_BATCHES.includes(provider.id) && !earliestVariant(tier);
  const medium = SOLE_MEDIA.find(([pattern]) => pattern.test(model.id))?.[1];

  return {
    name: `${provider.id}/${model.id}`,
    contextWindow: model.context_window,
    changes: withVariants(model).map(startDate),
    variesByTimeOfDay: timeOfDayEdges(model).length > 0,
    sizeSteps: findSizeSteps([model]),
    hasMinimum: provider.id === "groq" && model.id.startsWith("whisper"),
    hasTier: (tier) => isHalved(tier) || earliestVariant(tier) !== undefined,
    ratesAt(time, size, tier) {
      const options = { providerId, timestamp: new Date(time), priceContext: tier && TIER_CONTEXTS[tier] };
      const listed = calcPrice({}, name, options)?.model_price;
      // A tier's start date is when the catalogue first noted it, not when the provider began to offer it.
      const earliest = tier && earliestVariant(tier);
      const rates = ratesAtSize({ ...listed, ...(earliest && time < startDate(earliest) && earliest.prices) }, size);
      const all = medium && rates.output_tokens ? { [medium]: rates.output_tokens, ...rates } : rates;
      return isHalved(tier) ? halveTokens(all) : all;
    },
  };
}

export function findInCatalogue(ref: ModelRef): CatalogueEntry | undefined {
  for (const reading of listReadings(ref)) {
    const found = calcPrice({}, reading[0], { providerId: reading[1] });
    if (found) return makeEntry(reading, found);
  }
  return undefined;
}
