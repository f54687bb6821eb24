import type { Draft } from "@/lib/records/fields";
import type { JsonObject } from "@/lib/records/types";
import { countOf, objectOf, plus } from "./json";

export interface Counts {
  input: unknown;
  output: unknown;
  cacheRead?: unknown;
  cacheWrite?: unknown;
  reasoning?: unknown;
  audioInput?: unknown;
  total?: unknown;
}

/**
 * For senders whose input should include the cache and whose output the reasoning. Not all keep to that,
 * and those that do not give themselves away by a total above input plus output.
 */
export function inclusiveUsage(counts: Counts): Draft {
  let input = countOf(counts.input);
  let output = countOf(counts.output);
  let reasoning = countOf(counts.reasoning);
  const cacheRead = countOf(counts.cacheRead);
  const cacheWrite = countOf(counts.cacheWrite);
  if (input !== undefined && output !== undefined) {
    const gap = (countOf(counts.total) ?? Number.NaN) - input - output;
    const cache = (cacheRead ?? 0) + (cacheWrite ?? 0);
    if (gap > 0 && gap === reasoning) output += gap;
    else if (gap > 0 && (gap === cache || gap === countOf(counts.audioInput))) input += gap;
    // Some hosts only estimate the reasoning, at times above the output that the total confirms.
    else if (gap === 0 && reasoning !== undefined) reasoning = Math.min(reasoning, output);
    else if (gap > 0 && !reasoning) {
      output += gap;
      reasoning = gap;
    }
  }
  return {
    input_tokens: input,
    output_tokens: output,
    cache_read_tokens: cacheRead,
    cache_write_tokens: cacheWrite,
    reasoning_tokens: reasoning,
  };
}

/** For senders whose input leaves the cache out. */
export function cacheApartUsage({ input, output, cacheRead, cacheWrite, reasoning }: Counts): Draft {
  return inclusiveUsage({ input: plus(input, cacheRead, cacheWrite), output, cacheRead, cacheWrite, reasoning });
}

const XAI_TICKS_PER_DOLLAR = 1e10;

/** What OpenRouter, Perplexity or xAI say that a call cost. */
export function statedCost(usage: JsonObject): number | undefined {
  if (typeof usage.cost_in_usd_ticks === "number") return usage.cost_in_usd_ticks / XAI_TICKS_PER_DOLLAR;
  const cost = typeof usage.cost === "object" ? objectOf(usage.cost).total_cost : usage.cost;
  // With the user's own key OpenRouter charges only its fee, and the upstream bills the rest.
  return plus(cost, usage.is_byok === true ? objectOf(usage.cost_details).upstream_inference_cost : undefined);
}
