/** The makers' list prices in dollars per million tokens, and per thousand searches. */
const GPT_5 = {
  catalogue_name: "openai/gpt-5",
  input: 1.25,
  cache_read: 0.125,
  cache_write: 1.25,
  cache_write_1h: null,
  output: 10,
  extra_usage: { web_searches: 10, storage_searches: 2.5 },
};
const GPT_5_FLEX = { ...GPT_5, input: 0.625, cache_read: 0.0625, cache_write: 0.625, output: 5 };
const SONNET = {
  catalogue_name: "anthropic/claude-sonnet-4-6",
  input: 3,
  cache_read: 0.3,
  cache_write: 3.75,
  cache_write_1h: 6,
  output: 15,
  extra_usage: { web_searches: 10 },
};

export function findListPrice({ model, service_tier }) {
  if (model.startsWith("claude")) return SONNET;
  return service_tier === "flex" ? GPT_5_FLEX : GPT_5;
}

/** A count that is unknown adds nothing, so tokens that are not known to be cached cost the full rate. */
export function addUpDollars(turn): number {
  const price = findListPrice(turn);
  const millionths =
    (turn.input_tokens - turn.cache_read_tokens - turn.cache_write_tokens) * price.input +
    turn.cache_read_tokens * price.cache_read +
    (turn.cache_write_tokens - turn.cache_write_1h_tokens) * price.cache_write +
    turn.cache_write_1h_tokens * price.cache_write_1h +
    turn.output_tokens * price.output;
  return millionths / 1e6;
}
