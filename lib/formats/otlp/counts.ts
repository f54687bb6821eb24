import type { Draft } from "@/lib/records/fields";
import type { JsonObject } from "@/lib/records/types";
import { countOf, objectOf, plus, textOf, unquoted } from "../json";
import { aiSdkUsage } from "../providers/ai-sdk";
import { type Apart, type Counts, countsIn, countsUnder, usageFields } from "../usage";
import { NAMES, USAGE_PREFIXES } from "./attribute-names";
import { findFirst } from "./attributes";
import type { Span } from "./span-shapes";

const LANGFUSE_USAGE = "langfuse.observation.usage_details";

const findUsageAttributes = countsUnder(USAGE_PREFIXES);

/** A span's counts as its emitter gave them. */
export function findCounts(attributes: JsonObject): Counts {
  const counts = findUsageAttributes(attributes);
  if ((counts.input ?? counts.output) !== undefined) return counts;
  if (attributes[LANGFUSE_USAGE] !== undefined) return countsIn(unquoted(attributes[LANGFUSE_USAGE]));
  // Semantic Kernel once had them among the attributes of the response, where other names of counts hold text.
  counts.input = attributes["gen_ai.response.prompt_tokens"];
  counts.output = attributes["gen_ai.response.completion_tokens"];
  return counts;
}

/** The instrumentations that pass on the input of Anthropic or Bedrock as it is, without the cache. */
const LEAVES_CACHE_OUT = new RegExp(
  [
    String.raw`^opentelemetry\.instrumentation\.bedrock`,
    "^@traceloop/instrumentation-(?:anthropic|bedrock)",
    String.raw`^openlit\.instrumentation\.(?:anthropic|bedrock)`,
    "^@arizeai/openinference-instrumentation-bedrock",
    "claude.agent.sdk$",
  ].join("|"),
);

/** OpenLLMetry's spans of Bedrock can be known without their scope, which not every exporter keeps. */
function isOpenLlmetryOnBedrock({ name, scope = "", attributes }: Span): boolean {
  const provider = textOf(findFirst(attributes, NAMES.provider)) ?? "";
  if (!/^aws\b|bedrock/i.test(provider) || /langchain|llama|litellm/.test(scope)) return false;
  const signs = ["llm.request.type", "llm.usage.total_tokens", "gen_ai.prompt_caching"];
  const isLiteLlm = provider.startsWith("bedrock");
  return (
    name.startsWith("bedrock.") || provider === "AWS" || (!isLiteLlm && findFirst(attributes, signs) !== undefined)
  );
}

function findApart(span: Span): Apart {
  const { scope = "", attributes } = span;
  return {
    cache: LEAVES_CACHE_OUT.test(scope) || isOpenLlmetryOnBedrock(span),
    // Google's ADK added the thoughts to the output when it dropped this name.
    reasoning:
      attributes["gen_ai.usage.experimental.reasoning_tokens"] !== undefined ||
      /^openlit\.instrumentation\.(?:google_ai_studio|vertexai)/.test(scope),
  };
}

/** Langfuse's own names count each token once, so their details lie beside `input` and `output`. OpenAI's do not. */
function readLangfuseUsage(usage: JsonObject): Draft {
  const counts = countsIn(usage);
  const isAnthropics = (usage.cache_read_input_tokens ?? usage.cache_creation_input_tokens) !== undefined;
  const isWhole = countOf(counts.total) === plus(counts.input, counts.output);
  if (usage.input === undefined || isWhole) {
    return usageFields(counts, { cache: isAnthropics && usage.prompt_tokens === undefined });
  }
  counts.input = plus(counts.input, counts.input_audio_tokens);
  counts.output = plus(counts.output, counts.output_audio_tokens);
  return usageFields(counts, { cache: true, reasoning: true });
}

/** The AI SDK's version, as its requests state it, in a form that compares: 5.0.286 is 5_000_286. */
export function findAiSdkVersion(attributes: JsonObject): number {
  const [, ...parts] =
    /\bai\/(\d+)\.(\d+)\.(\d+)/.exec(textOf(attributes["ai.request.headers.user-agent"]) ?? "") ?? [];
  return parts.reduce((version, part) => version * 1000 + Number(part), 0);
}

function readAiSdkUsage(attributes: JsonObject, { input, output }: Counts): Draft {
  const usage: JsonObject = { inputTokens: input, outputTokens: output };
  for (const key in attributes) if (key.startsWith("ai.usage.")) usage[key.slice("ai.usage.".length)] = attributes[key];
  // From version 6 on the input includes the cache, even on the spans that give no details.
  const hasDetails = Object.keys(usage).some((key) => key.startsWith("inputTokenDetails."));
  if (hasDetails || findAiSdkVersion(attributes) >= 6_000_000) usage.inputTokenDetails = {};
  const metadata = objectOf(unquoted(attributes["ai.response.providerMetadata"]));
  return aiSdkUsage(usage, metadata, textOf(attributes["ai.model.provider"]));
}

/** A span's counts, with the cache in the input and the reasoning in the output. */
export function readCounts(span: Span): Draft {
  const { attributes } = span;
  const counts = findCounts(attributes);
  if (attributes["ai.operationId"] !== undefined) return readAiSdkUsage(attributes, counts);
  if (attributes["ai.response.providerMetadata"] !== undefined) {
    // Version 7 follows the conventions, and may add what only the provider knows.
    const { input, output, cacheRead, cacheWrite, reasoning } = counts;
    const usage = { input, output, cacheRead, cacheWrite, reasoning, inputTokenDetails: {} };
    return aiSdkUsage(usage, objectOf(unquoted(attributes["ai.response.providerMetadata"])));
  }
  if (attributes[LANGFUSE_USAGE] !== undefined)
    return readLangfuseUsage(objectOf(unquoted(attributes[LANGFUSE_USAGE])));
  // Google's ADK keeps all of Gemini's counts only in its copy of the response.
  const gemini = countsIn(objectOf(unquoted(attributes["gcp.vertex.agent.llm_response"])).usage_metadata);
  if (gemini.total !== undefined) return usageFields(gemini);
  return usageFields(counts, findApart(span));
}
