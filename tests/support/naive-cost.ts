import { naiveOwed } from "./naive-actions";
import { listedCost } from "./naive-catalogue";
import { plainModel, ratio, sum } from "./naive-records";

/** What senders call a model, and what the catalogue does. Among them are size tiers, dated and hourly prices, and fees. */
export const MODELS = [
  { provider: "openai", model: "gpt-4o", listed: ["openai", "gpt-4o"] },
  { model: "openai/GPT-4o-2024-08-06", listed: ["openai", "gpt-4o"] },
  { provider: "openai", model: "o3", listed: ["openai", "o3"] },
  { provider: "anthropic", model: "claude-sonnet-4-6", listed: ["anthropic", "claude-sonnet-4-6"] },
  { provider: "my-gateway", model: "claude-sonnet-4-6", listed: ["anthropic", "claude-sonnet-4-6"] },
  { provider: "deepseek", model: "deepseek-chat", listed: ["deepseek", "deepseek-chat"] },
  { provider: "gcp.gemini", model: "gemini-2.5-flash", listed: ["google", "gemini-2.5-flash"] },
  { provider: "perplexity", model: "sonar-pro", listed: ["perplexity", "sonar-pro"] },
  { model: "perplexity/sonar-deep-research", listed: ["perplexity", "sonar-deep-research"] },
  { provider: "vllm", model: "内部'模型\\7b" },
];

function ownPrice(turn, prices) {
  const day = new Date(turn.ts).toISOString().slice(0, 10);
  const inForce = prices.filter((price) => price.from <= day).sort((a, b) => (a.from < b.from ? 1 : -1));
  const named = (name) => inForce.find((price) => price.model.toLowerCase() === name);
  return named(turn.model.toLowerCase()) ?? named(plainModel(turn.model));
}

/** What the catalogue makes a tier cost, for each kind of token, as a share of the standard price. */
function listedFactors(listed, tier) {
  const at = (service_tier) => listedCost({ ts: Date.UTC(2099, 0), service_tier }, ...listed);
  const [standard, tiered] = [at(undefined), at(tier)];
  if (!tiered.hasTier) return undefined;
  const factor = (key) => tiered.rates[key] / standard.rates[key];
  return (key) => factor(key) || factor(key.startsWith("output") ? "output_mtok" : "input_mtok");
}

function ownCost(turn, price, listed) {
  const own = { cache_write_1h: null, tiers: {}, extra_usage: {}, ...price };
  const given = own.tiers[turn.service_tier];
  const givenFactor = (key) => (key.startsWith("output") ? given.output / own.output : given.input / own.input);
  const factor = given ? givenFactor : turn.service_tier && listed && listedFactors(listed, turn.service_tier);
  const rate = (key, standard) => standard * (factor ? factor(key) : 1);
  const { input_tokens: input, output_tokens: output, extra_usage: extra = {} } = turn;
  const ofInput = (count) => (input === undefined ? 0 : (count ?? 0));

  const [read, written] = [ofInput(turn.cache_read_tokens), ofInput(turn.cache_write_tokens)];
  const hourLong = own.cache_write_1h === null ? 0 : ofInput(turn.cache_write_1h_tokens);
  const images = own.extra_usage.output_image_tokens && output !== undefined ? (extra.output_image_tokens ?? 0) : 0;
  const tokens =
    ((input ?? 0) - read - written) * rate("input_mtok", own.input) +
    read * rate("cache_read_mtok", own.cache_read ?? own.input) +
    (written - hourLong) * rate("cache_write_mtok", own.cache_write ?? own.input) +
    hourLong * rate("cache_write_1h_mtok", own.cache_write_1h ?? 0) +
    ((output ?? 0) - images) * rate("output_mtok", own.output) +
    images * rate("output_image_mtok", own.extra_usage.output_image_tokens ?? 0);
  const fees = sum(["web_searches", "code_interpreter_calls"], (name) => extra[name] * own.extra_usage[name] || 0);
  return {
    dollars: tokens / 1e6 + fees / 1000,
    hasTier: Boolean(factor),
    rated: [...Object.keys(own.extra_usage), ...(own.cache_write_1h === null ? [] : ["cache_write_1h_tokens"])],
  };
}

/** Adds `dollars` (null when unpriced), `partial`, `undiscounted` and `priceable`. */
export function naivelyPriced(turn, prices) {
  const settled = (dollars, priceable) => ({ ...turn, dollars, partial: false, undiscounted: false, priceable });
  if (turn.cost_usd !== undefined) return settled(turn.cost_usd, true);
  const own = ownPrice(turn, prices);
  const { listed } = MODELS.find(({ model }) => model === turn.model);
  const priceable = Boolean(own ?? listed);
  if (turn.outcome === "error" && /too long|429/.test(turn.error) && !turn.output_tokens) return settled(0, priceable);
  if (!priceable) return settled(null, false);

  const { dollars, hasTier, rated } = own ? ownCost(turn, own, listed) : listedCost(turn, ...listed);
  const counts = [turn.input_tokens, turn.output_tokens].filter((tokens) => tokens !== undefined).length;
  const fees = ["web_searches", "code_interpreter_calls"].filter((name) => turn.extra_usage?.[name]);
  if (counts === 0 && !fees.some((name) => rated.includes(name))) return settled(null, true);

  const needRates = [
    ...fees,
    ...(turn.cache_write_1h_tokens ? ["cache_write_1h_tokens"] : []),
    ...(turn.extra_usage?.output_image_tokens ? ["output_image_tokens"] : []),
  ];
  const unlisted = hasTier ? undefined : turn.service_tier;
  return {
    ...settled(dollars, true),
    partial: counts < 2 || unlisted === "priority" || needRates.some((name) => !rated.includes(name)),
    undiscounted: unlisted === "batch" || unlisted === "flex",
  };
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
  const charges = turns.filter(({ action }) => action.charged !== undefined);
  const charged = sum(charges, ({ action }) => action.charged);
  // With such turns but no word of who or how much, the answer is unknown and not 0.
  const unknown = turns.length === 0 ? 0 : null;
  return {
    ...spendOn(turns),
    users: users || unknown,
    charged: charges.length > 0 ? charged : unknown,
    with_charge: charges.length,
  };
}

/** For one row or bucket of several, `owed` is its part of `naiveOwed` of the whole selection. */
export function naiveCost(turns, owed = naiveOwed(turns)) {
  const billed = (billing) => turns.filter((turn) => turn.billing === billing);
  const free = spendOn(billed("free"));
  const firsts = billed("free").filter((turn) => turn.attempt === 1 && turn.priceable && turn.dollars !== null).length;
  const tokens = (name, whole = name) => {
    const known = turns.filter((turn) => turn[whole] !== undefined);
    return turns.length > 0 && known.length === 0 ? null : sum(known, (turn) => turn[name] ?? 0);
  };
  return {
    ...spendOn(turns),
    input_tokens: tokens("input_tokens"),
    cache_read_tokens: tokens("cache_read_tokens", "input_tokens"),
    cache_write_tokens: tokens("cache_write_tokens", "input_tokens"),
    output_tokens: tokens("output_tokens"),
    reasoning_tokens: tokens("reasoning_tokens", "output_tokens"),
    free,
    paid: spendOn(billed("paid")),
    refunded: spendOn(billed("refunded")),
    unlabelled: spendOn(billed(undefined)),
    free_retries: spendOn(billed("free").filter((turn) => turn.attempt > 1)),
    paid_broken: paidBroken(owed),
    cost_per_free_turn_usd: free.cost_usd === null ? null : ratio(free.cost_usd, firsts),
    cost_per_free_turn_partial:
      firsts > 0 && billed("free").some((turn) => turn.partial || (turn.attempt > 1 && turn.dollars === null)),
    undiscounted_turns: turns.filter((turn) => turn.undiscounted).length,
  };
}
