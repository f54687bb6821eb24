import type { Draft } from "@/lib/records/fields";
import { withSideCalls } from "@/lib/records/side-calls";
import type { JsonObject } from "@/lib/records/types";
import { fillFrom } from "@/lib/records/unchecked";
import { contentLength, ofType, truerReason } from "../content";
import type { Format } from "../format";
import { objectOf, objectsOf, stampOf, textOf, unquoted } from "../json";
import { countsIn, statedCost, usageFields } from "../usage";
import { addServerTools } from "./anthropic";
import { anthropicTier, largestPrompt, readAnthropicUsage } from "./anthropic-usage";
import { addGrounding, readGeminiUsage } from "./gemini-usage";
import { addHostedTools } from "./hosted-tools";
import { openAiChat } from "./openai-chat";
import { readRequest } from "./request";

function findTier(providerMetadata: JsonObject): unknown {
  const named = Object.values(providerMetadata)
    .map((own) => objectOf(own).serviceTier)
    .find(Boolean);
  return anthropicTier(objectOf(objectOf(providerMetadata.anthropic).usage)) ?? objectOf(named).type ?? named;
}

/** Before version 6 the SDK passed on each provider's own way of counting, and Anthropic and Bedrock leave the cache out. */
function readCounts(usage: JsonObject, providerMetadata: JsonObject, provider: string): Draft {
  const { anthropic, bedrock, openai, google, vertex } = providerMetadata;
  const { usageMetadata } = objectOf(google ?? vertex);
  const gemini = usageMetadata ? readGeminiUsage(objectOf(usageMetadata)) : undefined;
  if (gemini?.input_tokens !== undefined) return gemini;
  // The providers' own figures fill in the details that the SDK has no name for.
  const sources = [
    openai,
    objectOf(openai).usage,
    objectOf(bedrock).usage,
    objectOf(anthropic).usage,
    anthropic,
    usage.raw,
  ];
  const details = Object.assign({}, ...sources.map(countsIn), {
    input: undefined,
    output: undefined,
    total: undefined,
  });
  const leavesCacheOut = Boolean(anthropic ?? bedrock) || /anthropic|bedrock/.test(provider);
  return usageFields(
    { ...details, ...countsIn(usage) },
    { cache: leavesCacheOut && usage.inputTokenDetails === undefined },
  );
}

/** The counts, tier and stated cost of one call, from a result or from a span. */
export function aiSdkUsage(usage: JsonObject, providerMetadata: JsonObject, provider = ""): Draft {
  const fields = readCounts(usage, providerMetadata, provider);
  const { iterations } = objectOf(objectOf(providerMetadata.anthropic).usage);
  // The SDK's input sums Anthropic's passes and compactions, unless a fallback answered.
  if (ofType(iterations, "fallback_message").length === 0) {
    fields.context_tokens = largestPrompt(ofType(iterations, "message", "compaction"));
  }
  fields.service_tier ??= findTier(providerMetadata);
  fields.cost_usd =
    statedCost(objectOf(usage.raw)) ?? statedCost(objectOf(objectOf(providerMetadata.openrouter).usage));
  return fields;
}

/** The SDK names a provider's API too, as in `openai.responses`. */
export function aiSdkProvider(name: unknown): string | undefined {
  return textOf(name)?.split(".")[0];
}

function addReply(fields: Draft, step: JsonObject, metadata: JsonObject): void {
  const length = contentLength(step.text ?? step.content);
  const hasFiles = ofType(step.content, "file").length + objectsOf(step.files).length > 0;
  fields.text_length = length === 0 && hasFiles ? undefined : length;
  if (!Array.isArray(step.toolCalls ?? step.content)) return;
  const calls = Array.isArray(step.toolCalls) ? objectsOf(step.toolCalls) : ofType(step.content, "tool-call");
  const awaitingApproval = new Set(
    ofType(step.content, "tool-approval-request").map((request) => objectOf(request.toolCall).toolCallId),
  );
  const hosted = calls.filter((call) => call.providerExecuted === true && !awaitingApproval.has(call.toolCallId));
  const names = hosted.map((call) => call.toolName);
  fields.tool_calls = calls.length - hosted.length;
  if (metadata.anthropic) addServerTools(fields, names);
  // Gemini bills its own tools by their tokens, and its searches as grounding.
  else if (!(metadata.google ?? metadata.vertex)) addHostedTools(fields, names);
}

/** A step keeps the request as it was sent and, unless it was streamed, the response. The SDK drops some of what they say. */
function addFromBodies(fields: Draft, step: JsonObject): void {
  const request = objectOf(unquoted(objectOf(step.request).body));
  const response = objectOf(objectOf(step.response).body);
  fillFrom(fields, readRequest(request));
  fields.service_tier ??= response.service_tier ?? request.service_tier;
  if (!openAiChat.recognises(response)) return;
  const chat = openAiChat.read(response).fields;
  if (chat?.stop_reason === "refusal" && fields.stop_reason === "stop") fields.stop_reason = "refusal";
  fields.extra_usage ??= chat?.extra_usage;
  fields.cost_usd ??= chat?.cost_usd;
}

function findMetadata(step: JsonObject): JsonObject {
  return objectOf(step.providerMetadata ?? step.experimental_providerMetadata);
}

/** A step's own call, and then those that Anthropic made on the way to it. */
function readStep(step: JsonObject): [Draft, ...Draft[]] {
  const response = objectOf(step.response);
  const model = objectOf(step.model);
  const metadata = findMetadata(step);
  const anthropic = objectOf(objectOf(metadata.anthropic).usage);
  const { fields, sideCalls } =
    objectsOf(anthropic.iterations).length > 0
      ? readAnthropicUsage(anthropic)
      : { fields: aiSdkUsage(objectOf(step.usage), metadata, textOf(model.provider)), sideCalls: [] };
  fields.id = response.id;
  fields.ts = stampOf(response.timestamp);
  fields.model = response.modelId ?? model.modelId;
  fields.provider = aiSdkProvider(model.provider);
  fields.stop_reason = truerReason(textOf(step.finishReason), textOf(step.rawFinishReason));
  addFromBodies(fields, step);
  addReply(fields, step, metadata);
  addGrounding(fields, objectOf(metadata.google ?? metadata.vertex).groundingMetadata, fields.model);
  return [fields, ...withSideCalls(fields, sideCalls).slice(1)];
}

function isStep(step: JsonObject): boolean {
  const usage = objectOf(step.usage);
  return (
    step.finishReason !== undefined &&
    ("inputTokens" in usage || "promptTokens" in usage || "inputTokenDetails" in usage)
  );
}

/** A result of `generateText` or `streamText`, or one of its steps. */
export const aiSdk: Format = {
  name: "AI SDK",
  recognises: (result) => isStep(result) || (Array.isArray(result.steps) && isStep(objectOf(result.steps[0]))),
  read(result) {
    // Each step is a model call. The result's own usage is their sum in some versions, and the last one's in others.
    const steps = objectsOf(result.steps).filter(isStep).map(readStep);
    const [fields, ...sideCalls] = steps.pop() ?? readStep(result);
    // Before version 6 only the key of the provider's metadata names it.
    const [provider] = Object.keys(findMetadata(objectsOf(result.steps).at(-1) ?? result));
    return { fields, sideCalls: [...steps.flat(), ...sideCalls], assumed: { provider } };
  },
};
