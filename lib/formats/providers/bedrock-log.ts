import type { Draft } from "@/lib/records/fields";
import type { JsonObject } from "@/lib/records/types";
import { fillFrom, fitsName } from "@/lib/records/unchecked";
import { contentLength } from "../content";
import type { Format, Reading } from "../format";
import { objectOf, objectsOf, textOf, unquoted } from "../json";
import { readResponse } from "../response";
import { FROM_BEDROCK } from "./assumed";
import { readBedrockUsage, readCompletion } from "./bedrock";
import { readRequest } from "./request";
import { STREAMED_REPLIES } from "./streams";

/** An ARN that ends in a model's id. That of an application's own profile, or of a router, names no model. */
const MODEL_ARN = /^arn:[^/]*:(?:foundation-model|inference-profile)\//;

function findStreamShape(chunks: readonly JsonObject[]): keyof typeof STREAMED_REPLIES | undefined {
  const [first = {}] = chunks;
  if (first.choices) return "chat";
  if (first.messageStart ?? first.contentBlockDelta ?? first.messageStop) return "converse";
  if (textOf(first.type)?.startsWith("response.")) return "responses";
  return /^(?:message_|content_block_|ping)/.test(textOf(first.type) ?? "") ? "anthropic" : undefined;
}

/** The reply of a model that only completes text, whole or in chunks. */
function readCompletions(chunks: readonly JsonObject[]): Reading {
  const parts = chunks.map(readCompletion);
  const texts = parts.map(({ text }) => text).filter((text) => typeof text === "string");
  const text_length = texts.length > 0 ? contentLength(texts.join("")) : undefined;
  return { fields: { stop_reason: parts.findLast(({ reason }) => reason)?.reason, text_length } };
}

function readStream(chunks: readonly JsonObject[]): Reading {
  const shape = findStreamShape(chunks);
  if (!shape) return readCompletions(chunks);
  const reply = STREAMED_REPLIES[shape]();
  for (const chunk of chunks) reply.take(chunk);
  return readResponse(reply.body()) ?? {};
}

function findModel(line: JsonObject, body: JsonObject, answered: unknown): unknown {
  const routed = objectOf(objectOf(body.trace).promptRouter).invokedModelId;
  const id = textOf(routed ?? line.modelId)?.replace(MODEL_ARN, "");
  return id === undefined || id.startsWith("arn:") ? (textOf(answered) ?? id) : id;
}

/** The log's own counts are there even when a body is not, and have the cache where an old body has none. */
function addLoggedCounts(fields: Draft, line: JsonObject): void {
  const logged = readBedrockUsage({ ...objectOf(line.input), ...objectOf(line.output) });
  const bodyHasCache = (fields.cache_read_tokens ?? fields.cache_write_tokens) !== undefined;
  if (!bodyHasCache && (logged.cache_read_tokens || logged.cache_write_tokens))
    fields.input_tokens = logged.input_tokens;
  fillFrom(fields, logged);
}

/** A line of Bedrock's model invocation log. Its bodies may be left out, or lie in S3. */
export const bedrockLog: Format = {
  name: "Bedrock invocation log",
  signs: ["schemaType"],
  recognises: (line) => line.schemaType === "ModelInvocationLog",
  read(line) {
    const output = unquoted(objectOf(line.output).outputBodyJson);
    const chunks = objectsOf(output);
    const body = chunks.at(-1) ?? objectOf(output);
    const { fields = {}, sideCalls } = Array.isArray(output)
      ? readStream(chunks)
      : (readResponse(body) ?? readCompletions([body]));
    addLoggedCounts(fields, line);
    fillFrom(fields, readRequest(objectOf(unquoted(objectOf(line.input).inputBodyJson))));
    const metrics = objectOf(body["amazon-bedrock-invocationMetrics"]);
    const caller = textOf(objectOf(line.identity).arn);
    fields.id = line.requestId;
    // Its `requestId` names one API call, not a user's action.
    fields.request_id = null;
    fields.ts = line.timestamp;
    fields.model = findModel(line, objectOf(body.metadata ?? body), fields.model);
    fields.user = caller && fitsName(caller) ? caller : undefined;
    fields.tags = line.requestMetadata;
    fields.error ??= line.errorCode;
    fields.duration_ms ??= metrics.invocationLatency;
    fields.ttft_ms = metrics.firstByteLatency;
    if (body["amazon-bedrock-guardrailAction"] === "INTERVENED") fields.stop_reason = "guardrail_intervened";
    if (/embed|rerank/.test(textOf(fields.model) ?? "")) fields.purpose = "embedding";
    return { fields, sideCalls, ...FROM_BEDROCK };
  },
};
