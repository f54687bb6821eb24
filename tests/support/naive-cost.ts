import { calcPrice } from "@pydantic/genai-prices";
import { groupedBy, plainModel, ratio, sum } from "./naive-records";

/** What senders call a model, and what the catalogue does. Among them are size tiers, dated and hourly prices. */
export const MODELS = [
  { provider: "openai", model: "gpt-4o", listed: ["openai", "gpt-4o"] },
  { model: "openai/GPT-4o-2024-08-06", listed: ["openai", "gpt-4o"] },
  { provider: "openai", model: "o3", listed: ["openai", "o3"] },
  { provider: "anthropic", model: "claude-sonnet-4-6", listed: ["anthropic", "claude-sonnet-4-6"] },
  { provider: "my-gateway", model: "claude-sonnet-4-6", listed: ["anthropic", "claude-sonnet-4-6"] },
  { provider: "deepseek", model: "deepseek-chat", listed: ["deepseek", "deepseek-chat"] },
  { provider: "vllm", model: "内部'模型\\7b" },
];

function ownPrice(turn, prices) {
  const day = new Date(turn.ts).toISOString().slice(0, 10);
  const inForce = prices.filter((price) => price.from <= day).sort((a, b) => (a.from < b.from ? 1 : -1));
  const named = (name) => inForce.find((price) => price.model.toLowerCase() === name);
  return named(turn.model.toLowerCase()) ?? named(plainModel(turn.model));
}

/** Adds `dollars` (null when unpriced), `partial` and `priceable`. */
export function naivelyPriced(turn, prices) {
  if (turn.cost_usd !== undefined) return { ...turn, dollars: turn.cost_usd, partial: false, priceable: true };
  const own = ownPrice(turn, prices);
  const { listed } = MODELS.find(({ model }) => model === turn.model);
  const counts = [turn.input_tokens, turn.output_tokens].filter((tokens) => tokens !== undefined).length;
  const priceable = Boolean(own ?? listed);
  if (!priceable || counts === 0) return { ...turn, dollars: null, partial: false, priceable };

  const { input_tokens = 0, output_tokens = 0, cache_read_tokens = 0, cache_write_tokens = 0 } = turn;
  const usage = { input_tokens, output_tokens, cache_read_tokens, cache_write_tokens };
  const dollars = own
    ? ((input_tokens - cache_read_tokens - cache_write_tokens) * own.input +
        cache_read_tokens * (own.cache_read ?? own.input) +
        cache_write_tokens * (own.cache_write ?? own.input) +
        output_tokens * own.output) /
      1e6
    : calcPrice(usage, listed[1], { providerId: listed[0], timestamp: new Date(turn.ts) }).total_price;
  return { ...turn, dollars, partial: counts === 1, priceable };
}

function spendOn(turns) {
  const unpriced = turns.filter((turn) => turn.dollars === null).length;
  return {
    turns: turns.length,
    cost_usd: unpriced > 0 && unpriced === turns.length ? null : sum(turns, (turn) => turn.dollars),
    unpriced_turns: unpriced,
    partial_turns: turns.filter((turn) => turn.partial).length,
  };
}

function paidBroken(turns) {
  const users = new Set(turns.map((turn) => turn.user).filter(Boolean)).size;
  const charges = turns.filter((turn) => turn.charged !== undefined);
  const actions = [...groupedBy(charges, (turn) => [turn.service, turn.request_id ?? turn.ts]).values()];
  const charged = sum(actions, (action) => Math.max(...action.map((turn) => turn.charged)));
  // With such turns but no word of who or how much, the answer is unknown and not 0.
  const unknown = turns.length === 0 ? 0 : null;
  return { ...spendOn(turns), users: users || unknown, charged: charges.length > 0 ? charged : unknown };
}

export function naiveCost(turns) {
  const billed = (billing) => turns.filter((turn) => turn.billing === billing);
  const free = spendOn(billed("free"));
  const firsts = billed("free").filter((turn) => turn.attempt === 1 && turn.priceable).length;
  return {
    ...spendOn(turns),
    free,
    paid: spendOn(billed("paid")),
    refunded: spendOn(billed("refunded")),
    unlabelled: spendOn(billed(undefined)),
    free_retries: spendOn(billed("free").filter((turn) => turn.attempt > 1)),
    paid_broken: paidBroken(billed("paid").filter((turn) => turn.fate === "undelivered")),
    cost_per_free_turn_usd: free.cost_usd === null ? null : ratio(free.cost_usd, firsts),
  };
}
