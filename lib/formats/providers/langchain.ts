import type { Draft } from "@/lib/records/fields";
import { isJsonObject, type JsonObject, SERVICE_TIERS } from "@/lib/records/types";
import { fillFrom } from "@/lib/records/unchecked";
import { contentLength, ofType, truerReason } from "../content";
import type { Format } from "../format";
import { objectOf, objectsOf, textOf } from "../json";
import { readUsage, statedCost } from "../usage";
import { addServerTools } from "./anthropic";
import { readAnthropicUsage } from "./anthropic-usage";
import { FROM_BEDROCK, FROM_OLLAMA } from "./assumed";
import { readBedrockUsage } from "./bedrock";
import { addGrounding, either } from "./gemini-usage";
import { readOllamaFigures } from "./ollama";
import { addHostedCalls, sortCalls } from "./openai-responses";

/** `dumpd` and `toJSON` keep a message's fields under `kwargs`, and `messages_to_dict` and `toDict` under `data`. */
function unwrap(body: JsonObject): JsonObject {
  if (body.lc !== undefined) return objectOf(body.kwargs);
  return typeof body.type === "string" && isJsonObject(objectOf(body.data).response_metadata)
    ? objectOf(body.data)
    : body;
}

/** What the provider said, wherever its adapter keeps it. A Bedrock stream nests it by event. */
function gatherMetadata(message: JsonObject): JsonObject {
  const metadata = objectOf(message.response_metadata);
  const streamEnd = metadata.messageStop ? { ...objectOf(metadata.messageStop), ...objectOf(metadata.metadata) } : {};
  return { ...objectOf(message.additional_kwargs), ...streamEnd, ...metadata };
}

/** `ai`, `AIMessage` or `AIMessageChunk` for a model's reply. A message that is logged as a plain object may have none. */
function findKind(body: JsonObject): unknown {
  return body.lc === undefined ? body.type : [body.id].flat().at(-1);
}

function findReason(metadata: JsonObject): string | undefined {
  const reasons = [
    // For the Responses API, `finish_reason` is only the status, which is the same for a cut and a filtered reply.
    objectOf(metadata.incomplete_details).reason,
    metadata.finish_reason,
    metadata.stop_reason,
    metadata.stopReason,
    metadata.finishReason,
    metadata.done_reason,
    metadata.normalized_finish_reason,
    metadata.status,
  ];
  return truerReason(reasons.map(textOf).find(Boolean), textOf(metadata.native_finish_reason));
}

function isOllama(metadata: JsonObject): boolean {
  return (metadata.done_reason ?? metadata.eval_count) !== undefined || metadata.system_fingerprint === "fp_ollama";
}

/** The provider's own usage, which has details that LangChain's leaves out. */
function readProviderUsage(metadata: JsonObject, content: unknown): { fields: Draft; sideCalls?: Draft[] } {
  const usage = objectOf(metadata.token_usage ?? metadata.usage ?? metadata.tokenUsage);
  if (metadata.eval_count !== undefined) return { fields: readOllamaFigures(metadata) };
  if (metadata.stopReason !== undefined) return { fields: readBedrockUsage(usage) };
  if (metadata.stop_reason !== undefined) return readAnthropicUsage(usage, content);
  return { fields: { ...readUsage(usage), cost_usd: statedCost(usage) } };
}

/** Python's OpenAI adapter also names the tier among the details of its counts. */
function findTier(metadata: JsonObject, usage: JsonObject): unknown {
  const details = Object.keys(objectOf(usage.input_token_details));
  const named = SERVICE_TIERS.find((tier) => details.some((name) => name.startsWith(tier)));
  return textOf(metadata.service_tier) ?? objectOf(metadata.serviceTier).type ?? named;
}

function addReply(fields: Draft, message: JsonObject, metadata: JsonObject): void {
  const { content } = message;
  const { waiting, hosted } = sortCalls([...objectsOf(content), ...objectsOf(metadata.tool_outputs)]);
  const calls = objectsOf(message.tool_calls).length + objectsOf(message.invalid_tool_calls).length;
  const length = contentLength(content);
  const hasMedia = ofType(content, "image", "image_url", "audio", "inlineData").length > 0;
  fields.text_length = length === 0 && hasMedia ? undefined : length;
  fields.tool_calls = calls + ofType(waiting, "mcp_approval_request").length;
  if (textOf(metadata.refusal) || ofType(content, "refusal").length > 0) fields.stop_reason = "refusal";
  addHostedCalls(fields, hosted);
  addServerTools(
    fields,
    ofType(content, "server_tool_use").map((block) => block.name),
  );
  addGrounding(fields, either(metadata, "groundingMetadata"), fields.model);
}

function assumeProvider(metadata: JsonObject): { assumed: Draft } {
  if (isOllama(metadata)) return FROM_OLLAMA;
  const provider = textOf(metadata.model_provider);
  return provider === undefined && metadata.stopReason !== undefined ? FROM_BEDROCK : { assumed: { provider } };
}

export const langChain: Format = {
  name: "LangChain",
  recognises(body) {
    const message = unwrap(body);
    if (objectOf(message.usage_metadata).input_tokens !== undefined) return true;
    if (!isJsonObject(message.response_metadata) || message.content === undefined) return false;
    const kind = findKind(body) ?? "ai";
    const metadata = gatherMetadata(message);
    if (kind === "AIMessageChunk") return findReason(metadata) !== undefined;
    return (kind === "ai" || kind === "AIMessage") && (findReason(metadata) ?? metadata.model_name) !== undefined;
  },
  read(body) {
    const message = unwrap(body);
    const usage = objectOf(message.usage_metadata);
    const metadata = gatherMetadata(message);
    const { fields: own, sideCalls } = readProviderUsage(metadata, message.content);
    const fields = readUsage(usage);
    if (own.extra_usage) fields.extra_usage = { ...objectOf(own.extra_usage), ...objectOf(fields.extra_usage) };
    fillFrom(fields, own);
    fields.id = textOf(message.id);
    fields.model = metadata.model_name ?? metadata.model ?? metadata.model_id;
    fields.stop_reason = findReason(metadata);
    fields.service_tier ??= findTier(metadata, usage);
    if (Array.isArray(metadata.tools)) fields.tools_offered = metadata.tools.length;
    // Python's Bedrock adapter puts the latency in a list.
    fields.duration_ms ??= [objectOf(metadata.metrics).latencyMs].flat()[0];
    addReply(fields, message, metadata);
    const reading = { fields, sideCalls, ...assumeProvider(metadata) };
    const isWhole = fields.stop_reason !== undefined && fields.output_tokens !== undefined;
    if (isWhole || findKind(body) !== "AIMessageChunk") return reading;
    // The stop reason and the usage come in separate chunks, after those with the reply.
    fields.text_length ||= undefined;
    fields.tool_calls ||= undefined;
    return { ...reading, piece: {} };
  },
};
