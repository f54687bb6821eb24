import type { Draft } from "@/lib/records/fields";
import type { JsonObject } from "@/lib/records/types";
import { ofType } from "../content";
import { countOf, objectOf, objectsOf, textOf } from "../json";
import { type Counts, countsIn, readUsage, usageFields } from "../usage";

/** Anthropic counts the cache beside the input. */
const APART = { cache: true };

/** A refusal that comes before any output is billed only in these categories. */
const BILLED_REFUSALS: readonly unknown[] = ["bio", "frontier_llm", "reasoning_extraction"];

/** `usage.iterations` has an entry for each time that a model ran. */
interface Passes {
  /** Those that the top-level usage sums. */
  answering: JsonObject[];
  /** Those of each model that refused and handed over to a fallback. */
  declined: JsonObject[][];
  /** Compactions and an advisor's answers. */
  aside: JsonObject[];
}

function sortPasses(usage: JsonObject): Passes {
  const passes = objectsOf(usage.iterations).filter((pass) => textOf(pass.type));
  const [fallback] = ofType(passes, "fallback_message");
  const answeredAlone = fallback?.input_tokens === usage.input_tokens;
  const sorted: Passes = { answering: [], declined: [], aside: [] };
  for (const pass of passes) {
    const ofOtherModel = textOf(pass.model) ? pass.model !== fallback?.model : answeredAlone;
    const attempt = sorted.declined.at(-1);
    if (pass.type !== "message") (pass.type === "fallback_message" ? sorted.answering : sorted.aside).push(pass);
    else if (!fallback || !ofOtherModel) sorted.answering.push(pass);
    else if (attempt && attempt[0]?.model === pass.model) attempt.push(pass);
    else sorted.declined.push([pass]);
  }
  return sorted;
}

function sumCounts(passes: readonly JsonObject[]): Counts {
  const sums: Record<string, number> = {};
  for (const pass of passes) {
    for (const [name, count] of Object.entries(countsIn(pass))) sums[name] = (sums[name] ?? 0) + (countOf(count) ?? 0);
  }
  return sums;
}

/** The largest prompt among several passes. One pass needs none, since it is the input. */
export function largestPrompt(passes: readonly JsonObject[]): number | undefined {
  if (passes.length < 2) return undefined;
  const sizes = passes.map((pass) => countOf(readUsage(pass, APART).input_tokens) ?? 0);
  return sizes.reduce((largest, size) => Math.max(largest, size)) || undefined;
}

/** The attempts that were refused and yet billed. Each one's `fallback` block says why it was refused. */
function billedRefusals(attempts: JsonObject[][], content: unknown): Draft[] {
  const handovers = ofType(content, "fallback");
  return attempts.flatMap((passes, index) => {
    const { from, trigger } = objectOf(handovers[index]);
    const fields = usageFields(sumCounts(passes), APART);
    if (!fields.output_tokens && !BILLED_REFUSALS.includes(objectOf(trigger).category)) return [];
    const model = passes[0]?.model ?? objectOf(from).model;
    return [{ ...fields, context_tokens: largestPrompt(passes), model, stop_reason: "refusal" }];
  });
}

/** Fast mode is told apart from the tier, and has the dearer price. */
export function anthropicTier(usage: JsonObject): unknown {
  return usage.speed === "fast" ? usage.speed : usage.service_tier;
}

/** A message's own counts, and the calls that were billed on the way to it and that those leave out. */
export function readAnthropicUsage(usage: JsonObject, content?: unknown): { fields: Draft; sideCalls: Draft[] } {
  const { answering, declined, aside } = sortPasses(usage);
  const counts = countsIn(usage);
  // A stream splits the cache writes by lifetime only as it starts, which covers the first pass alone.
  if (answering.some((pass) => pass.cache_creation)) {
    const { cacheWrite5m, cacheWrite1h } = sumCounts(answering);
    Object.assign(counts, { cacheWrite5m, cacheWrite1h });
  }
  const fields = usageFields(counts, APART);
  fields.context_tokens = largestPrompt(answering);
  fields.service_tier = anthropicTier(usage);
  const asides = aside.map((pass) => ({ ...readUsage(pass, APART), model: pass.model, purpose: pass.type }));
  return { fields, sideCalls: [...asides, ...billedRefusals(declined, content)] };
}
