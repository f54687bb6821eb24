import type { Draft } from "@/lib/records/fields";
import { fold, remembered } from "@/lib/records/spelling";
import { isJsonObject, type JsonObject } from "@/lib/records/types";
import { isAbsent } from "@/lib/records/unchecked";
import { countOf, objectOf, objectsOf, plus, textOf } from "./json";
import { EXTRA_SPELLINGS, TOKEN_SPELLINGS } from "./usage-spellings";

type Extra = keyof typeof EXTRA_SPELLINGS;
type Count = keyof typeof TOKEN_SPELLINGS | Extra;

/** A call's counts as its sender gave them, not yet checked. */
export type Counts = Partial<Record<Count, unknown>>;

/** What a sender is known to count beside its input or output, and not inside. */
export interface Apart {
  cache?: boolean;
  reasoning?: boolean;
}

const EXTRAS = Object.keys(EXTRA_SPELLINGS) as Extra[];
const DEEPEST = 3;

interface Spelling {
  count: Count;
  rank: number;
}

const SPELLINGS = new Map<string, Spelling>(
  Object.entries<readonly string[]>({ ...TOKEN_SPELLINGS, ...EXTRA_SPELLINGS }).flatMap(([count, paths]) =>
    paths.map((path, rank) => [fold(path), { count: count as Count, rank }]),
  ),
);
const spellingAt = remembered((path) => SPELLINGS.get(fold(path)) ?? null);

/** Keeps, for each count, the value under its strongest spelling. A zero gives way to a count under any other. */
class Gathered {
  readonly counts: Counts = {};
  readonly #ranks: Partial<Record<Count, number>> = {};

  take(spelling: Spelling | null, value: unknown): void {
    if (!spelling || isAbsent(value)) return;
    const rank = value === 0 || value === "0" ? Number.MAX_VALUE : spelling.rank;
    if (rank >= (this.#ranks[spelling.count] ?? Number.POSITIVE_INFINITY)) return;
    this.#ranks[spelling.count] = rank;
    this.counts[spelling.count] = value;
  }

  takeAll(usage: JsonObject, prefix: string, depth: number): void {
    for (const key in usage) {
      const value = usage[key];
      if (typeof value !== "object") this.take(spellingAt(prefix + key), value);
      else if (Array.isArray(value)) this.#takeListed(value, `${prefix}${key}.`);
      else if (isJsonObject(value) && depth < DEEPEST) this.takeAll(value, `${prefix}${key}.`, depth + 1);
    }
  }

  /** Gemini lists its counts by modality, and Bedrock its cache writes by how long they are kept. */
  #takeListed(list: unknown[], prefix: string): void {
    for (const item of objectsOf(list)) {
      const kind = textOf(item.modality ?? item.ttl);
      if (kind) this.take(spellingAt(prefix + kind), item.tokenCount ?? item.token_count ?? item.inputTokens);
    }
  }
}

/** Finds the counts in any sender's usage object. */
export function countsIn(usage: unknown): Counts {
  const gathered = new Gathered();
  gathered.takeAll(objectOf(usage), "", 1);
  return gathered.counts;
}

/** Gives what finds the counts among flat attributes whose names begin with one of `prefixes`, such as `gen_ai.usage.`. */
export function countsUnder(prefixes: readonly string[]): (attributes: JsonObject) => Counts {
  const findSpelling = remembered((key) => {
    const prefix = prefixes.find((each) => key.startsWith(each));
    return prefix === undefined ? null : spellingAt(key.slice(prefix.length));
  });
  return (attributes) => {
    const gathered = new Gathered();
    for (const key in attributes) gathered.take(findSpelling(key), attributes[key]);
    return gathered.counts;
  };
}

/** Some senders give only the split by how long a write is kept, and leave its total out or at zero. */
function cacheWrites({ cacheWrite, cacheWrite5m, cacheWrite1h }: Counts): number | undefined {
  const whole = countOf(cacheWrite);
  const parts = (countOf(cacheWrite5m) ?? 0) + (countOf(cacheWrite1h) ?? 0);
  return parts > (whole ?? 0) ? parts : whole;
}

function extraUsage(counts: Counts): JsonObject | undefined {
  let extra: JsonObject | undefined;
  for (const name of EXTRAS) if (counts[name]) extra = { ...extra, [name]: counts[name] };
  return extra;
}

/**
 * The fields of a turn, whose input includes the cache and whose output the reasoning. A sender that should count them
 * so and does not gives itself away by a total above input plus output.
 */
export function usageFields(counts: Counts, apart: Apart = {}): Draft {
  const cacheRead = countOf(counts.cacheRead);
  const cacheWrite = cacheWrites(counts);
  const cache = (cacheRead ?? 0) + (cacheWrite ?? 0);
  let reasoning = countOf(counts.reasoning);
  let input = plus(counts.input, counts.toolInput, apart.cache ? cache : 0);
  let output = plus(counts.output, apart.reasoning ? reasoning : 0);
  if (counts.output_citation_tokens !== undefined) {
    // Perplexity counts these two beside its output, and leaves both out of its total.
    output = plus(output, reasoning, counts.output_citation_tokens);
  } else if (input !== undefined && output !== undefined) {
    const gap = (countOf(counts.total) ?? Number.NaN) - input - output;
    if (gap > 0 && gap === reasoning) output += gap;
    else if (gap > 0 && (gap === cache || gap === countOf(counts.input_audio_tokens))) input += gap;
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
    cache_write_1h_tokens: countOf(counts.cacheWrite1h),
    reasoning_tokens: reasoning,
    extra_usage: extraUsage(counts),
  };
}

/** The one way from a sender's usage object to a turn's counts. */
export function readUsage(usage: unknown, apart?: Apart): Draft {
  return usageFields(countsIn(usage), apart);
}

const XAI_TICKS_PER_DOLLAR = 1e10;

/** What OpenRouter, Perplexity or xAI say that a call cost. */
export function statedCost(usage: JsonObject): number | undefined {
  if (typeof usage.cost_in_usd_ticks === "number") return usage.cost_in_usd_ticks / XAI_TICKS_PER_DOLLAR;
  const cost = typeof usage.cost === "object" ? objectOf(usage.cost).total_cost : usage.cost;
  // With the user's own key OpenRouter charges only its fee, and the upstream bills the rest.
  return plus(cost, usage.is_byok === true ? objectOf(usage.cost_details).upstream_inference_cost : undefined);
}
