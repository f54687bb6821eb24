import {
  type ConditionalPrice,
  calcPrice,
  type MatchLogic,
  type ModelInfo,
  type ModelPrice,
  waitForUpdate,
} from "@pydantic/genai-prices";
import { fold } from "@/lib/records/spelling";
import { DAY } from "@/lib/time/units";

export interface ModelRef {
  provider: string;
  model: string;
}

export interface CatalogueEntry {
  /** Such as `openai/gpt-4o`. */
  name: string;
  contextWindow: number | undefined;
  /** The dates on which the price changed, in epoch milliseconds. */
  changes: number[];
  variesByTimeOfDay: boolean;
  priceAt: (time: number) => ModelPrice;
}

// No updater is ever installed, so this is the bundled data and nothing is fetched.
const MODELS: ModelInfo[] = ((await waitForUpdate()) ?? []).flatMap((provider) => provider.models);

function pricesOf(model: ModelInfo): ConditionalPrice[] {
  return Array.isArray(model.prices) ? model.prices : [{ prices: model.prices }];
}

function timeOfDayEdges(model: ModelInfo): number[] {
  return pricesOf(model).flatMap(({ constraint }) =>
    constraint?.type === "time_of_date"
      ? [constraint.start_time, constraint.end_time].map((time) => Date.parse(`1970-01-02T${time}`) % DAY)
      : [],
  );
}

export function ascending(values: number[]): number[] {
  return [...new Set(values)].sort((a, b) => a - b);
}

/** The input sizes at which a price steps up, starting with 0. */
export function sizeStepsOf(prices: ModelPrice[]): number[] {
  const tiers = prices.flatMap(Object.values).flatMap((rate) => (typeof rate === "object" ? rate.tiers : []));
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
export const SIZE_STEPS = sizeStepsOf(MODELS.flatMap(pricesOf).map(({ prices }) => prices));
export const TIME_OF_DAY_STEPS = ascending([0, ...MODELS.flatMap(timeOfDayEdges)]);

/** A model whose price varies by time of day has one of these in its name. */
export const TIME_OF_DAY_WORDS = [
  ...new Set(MODELS.filter((model) => timeOfDayEdges(model).length > 0).flatMap((model) => namePatterns(model.match))),
];

/** The catalogue knows nothing under an unfamiliar provider or a bare `vendor/model`, so each reading is tried. */
function readingsOf({ provider, model }: ModelRef): [model: string, providerId: string | undefined][] {
  const bare = model.slice(model.lastIndexOf("/") + 1);
  const readings: [string, string | undefined][] = [];
  if (provider) readings.push([model, provider], [bare, provider]);
  // Variants such as `:free` exist only at OpenRouter and must not take the plain model's price.
  if (bare !== model && bare.includes(":")) readings.push([model, "openrouter"]);
  readings.push([model, undefined]);
  if (bare !== model) readings.push([bare, model.split("/")[0]], [bare, undefined], [model, "openrouter"]);
  return readings;
}

/** An open model on one's own machine does not cost what its maker's API charges. */
const SELF_HOSTED = ["ollama", "vllm", "sglang", "llamacpp", "lmstudio"];

export function findInCatalogue(ref: ModelRef): CatalogueEntry | undefined {
  if (SELF_HOSTED.includes(fold(ref.provider))) return undefined;
  for (const [model, providerId] of readingsOf(ref)) {
    const found = calcPrice({}, model, { providerId });
    if (!found) continue;
    return {
      name: `${found.provider.id}/${found.model.id}`,
      contextWindow: found.model.context_window,
      changes: pricesOf(found.model).flatMap(({ constraint }) =>
        constraint?.type === "start_date" ? [Date.parse(constraint.start_date)] : [],
      ),
      variesByTimeOfDay: timeOfDayEdges(found.model).length > 0,
      priceAt: (time) => calcPrice({}, model, { providerId, timestamp: new Date(time) })?.model_price ?? {},
    };
  }
  return undefined;
}
