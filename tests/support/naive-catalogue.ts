import { calcPrice } from "@pydantic/genai-prices";

const CONTEXTS = {
  batch: { processing: "batch" },
  flex: { service_tier: "flex" },
  priority: { service_tier: "priority" },
};

/** The model's variants for a tier, the earliest of which holds for all time. */
function tierVariants({ provider, model }, tier) {
  const all = provider.models.includes(model) ? (model.price_variants ?? []) : [];
  const ofTier = all.filter(({ when }) => JSON.stringify(when) === JSON.stringify(CONTEXTS[tier]));
  const [earliest] = ofTier.map(({ constraint }) => constraint?.start_date).sort();
  return ofTier.map(({ constraint, ...rest }) =>
    constraint?.start_date === earliest ? rest : { constraint, ...rest },
  );
}

/** The catalogue's own calculation, for a model that has nothing but these prices. */
function calculate(usage, prices, options = {}) {
  const provider = {
    id: "one",
    name: "One",
    api_pattern: "",
    models: [{ id: "m", match: { equals: "m" }, ...prices }],
  };
  return calcPrice(usage, "m", { provider, ...options });
}

/** Turnlog's counts under the catalogue's names. It wants to be told of each overlap, if only that it is empty. */
function usageOf(turn) {
  const { input_tokens, output_tokens, extra_usage: { code_interpreter_calls, ...extra } = {} } = turn;
  const { cache_read_tokens = 0, cache_write_tokens = 0, cache_write_1h_tokens = 0, reasoning_tokens = 0 } = turn;
  return {
    ...(input_tokens !== undefined && { input_tokens, cache_read_tokens, cache_write_tokens, cache_write_1h_tokens }),
    ...(output_tokens !== undefined && { output_tokens, output_reasoning_tokens: reasoning_tokens }),
    cache_audio_read_tokens: 0,
    cache_image_read_tokens: 0,
    cache_video_read_tokens: 0,
    ...extra,
  };
}

/**
 * What `calcPrice` makes of a turn, with Turnlog's two departures: a tier's earliest rate also applies before its
 * start date, and OpenAI's and Anthropic's batch calls with no listed rate are half price.
 */
export function listedCost(turn, providerId, modelId) {
  const found = calcPrice({}, modelId, { providerId });
  const price_variants = tierVariants(found, turn.service_tier);
  const options = { timestamp: new Date(turn.ts), priceContext: CONTEXTS[turn.service_tier] };
  const { model_price } = calculate({}, { prices: found.model.prices, price_variants }, options);
  const halved =
    turn.service_tier === "batch" && price_variants.length === 0 && /^(openai|anthropic)$/.test(providerId);

  // The catalogue picks a size tier by the whole input, so it is asked about the largest prompt alone.
  const size = turn.context_tokens ?? turn.input_tokens ?? 0;
  const atSize = (rate) =>
    calculate({ input_tokens: size || 1 }, { prices: { input_mtok: rate } }).total_price / (size || 1);
  const rates = Object.fromEntries(
    Object.entries(model_price).map(([key, rate]) => [
      key,
      (typeof rate === "number" ? rate : atSize(rate) * 1e6) / (halved && key.endsWith("_mtok") ? 2 : 1),
    ]),
  );
  // Nothing shows that a call with no counts was ever made.
  const { requests_kcount, ...withoutFee } = rates;
  const counted = turn.input_tokens !== undefined || turn.output_tokens !== undefined;
  return {
    dollars: calculate(usageOf(turn), { prices: counted ? rates : withoutFee }).total_price,
    hasTier: halved || price_variants.length > 0,
    rates,
    rated: Object.keys(rates).map((key) => key.replace("_mtok", "_tokens").replace("_kcount", "")),
  };
}
