import type { Draft } from "@/lib/records/fields";
import { visibleLength } from "@/lib/records/reply-text";
import { isJsonObject, type JsonObject } from "@/lib/records/types";
import { objectOf, objectsOf, textOf, unquoted } from "../json";
import { findAiSdkVersion } from "./counts";
import { findEvent, type Span } from "./span-shapes";

// Content is opt-in. Where it was not recorded, its length is unknown and not 0.

/** What a span's content shows. The text goes no further. */
export interface Reply extends Pick<Draft, "stop_reason"> {
  text_length?: number;
  tool_calls?: number;
  isRefusal?: boolean;
}

const REDACTED = /^(?:__REDACTED__|\[redacted\]|<elided>|redacted-by-litellm)$/i;
const TEXT_TYPES: readonly unknown[] = ["text", "output_text", undefined];
const TOOL_TYPES: readonly unknown[] = ["tool_call", "tool-call", "tool_use", "function_call"];
const MEDIA_TYPES: readonly unknown[] = ["blob", "file", "uri", "image", "image_url", "audio", "binary"];

/** Adds up the parts of a reply, as the conventions, OpenAI, Anthropic, Bedrock or Gemini write them. */
function measureParts(parts: readonly JsonObject[]): Reply {
  const reply: Reply = {};
  let [text, isKnown, hasMedia, toolCalls] = ["", true, false, 0];
  for (const part of parts) {
    const own = part.content ?? part.text;
    if (TOOL_TYPES.includes(part.type) || part.toolUse || part.function_call) toolCalls++;
    else if (part.type === "refusal") reply.isRefusal = true;
    else if (MEDIA_TYPES.includes(part.type) || part.inline_data) hasMedia = true;
    else if (!TEXT_TYPES.includes(part.type) || part.thought) continue;
    else if (typeof own === "string" && !REDACTED.test(own)) text += own;
    // With content off, some keep each part's type.
    else if (part.type !== undefined || own !== undefined) isKnown = false;
  }
  const length = visibleLength(text);
  return { ...reply, text_length: isKnown && (length > 0 || !hasMedia) ? length : undefined, tool_calls: toolCalls };
}

function listParts(message: JsonObject): JsonObject[] {
  const content = message.parts ?? message.content;
  return [
    ...(typeof content === "string" ? [{ content }] : objectsOf(content)),
    ...objectsOf(message.tool_calls).map(() => ({ type: "tool_call" })),
    ...(textOf(message.refusal) ? [{ type: "refusal" }] : []),
  ];
}

/** A reply may be written as a message for each item or chunk. */
function measureMessages(messages: readonly JsonObject[], recordsContent = false): Reply {
  const reply = measureParts(messages.flatMap(listParts));
  const isRecorded = recordsContent || messages.some((message) => (message.parts ?? message.content) !== undefined);
  const stop_reason = messages.findLast((message) => textOf(message.finish_reason))?.finish_reason;
  return isRecorded ? { ...reply, stop_reason } : { stop_reason, tool_calls: reply.tool_calls || undefined };
}

/** OpenInference's and the older OpenLLMetry's messages, which have an attribute for each value. */
const FLAT_MESSAGE = /^(?:llm\.output_messages\.(\d+)\.message|gen_ai\.completion\.(\d+))\.(.+)$/;
const FLAT_TOOL_CALL = /^(?:tool_calls\.\d+\.(?:tool_call\.function\.)?name|function_call[._]name)$/;
const FLAT_PART = /^contents\.(\d+)\.message_content\.(type|text)$/;

function readFlatMessages(attributes: JsonObject): Reply | undefined {
  const parts = new Map<string, JsonObject>();
  for (const key in attributes) {
    if (!key.startsWith("llm.output_messages.") && !key.startsWith("gen_ai.completion.")) continue;
    const [, ...found] = FLAT_MESSAGE.exec(key) ?? [];
    const [message, rest = ""] = [found[0] ?? found[1], found[2]];
    const [, index, field] = FLAT_PART.exec(rest) ?? [];
    const value = attributes[key];
    if (rest === "content") parts.set(key, { content: value });
    else if (rest === "refusal" && textOf(value)) parts.set(key, { type: "refusal" });
    else if (FLAT_TOOL_CALL.test(rest)) parts.set(key, { type: "tool_call" });
    else if (field) parts.set(`${message}.${index}`, { ...parts.get(`${message}.${index}`), [field]: value });
  }
  const isBlank = attributes["llm.output_messages.0.message.role"] !== undefined && attributes["output.value"] === "";
  if (parts.size === 0 && !isBlank) return undefined;
  // A tool call among the contents is listed under `tool_calls` too.
  return measureParts([...parts.values()].filter(({ type }) => type !== "tool_use"));
}

/** From these versions on, the provider's metadata is recorded only if the reply is. */
function hidesMetadataWithOutputs(version: number): boolean {
  return version >= 6_000_325 || (version >= 5_000_286 && version < 6_000_000);
}

/** The AI SDK leaves the text out when there is none, and also when outputs are not recorded. */
function readAiSdkReply({ attributes, recordsContent }: Span): Reply | undefined {
  const text = attributes["ai.response.text"] ?? attributes["ai.response.object"];
  const toolCalls = attributes["ai.response.toolCalls"];
  const isRecorded =
    (text ?? toolCalls ?? attributes["ai.response.reasoning"]) !== undefined ||
    (attributes["ai.response.finishReason"] !== undefined &&
      (recordsContent ||
        (attributes["ai.response.providerMetadata"] !== undefined &&
          hidesMetadataWithOutputs(findAiSdkVersion(attributes)))));
  if (!isRecorded) return undefined;
  const calls = objectsOf(unquoted(toolCalls)).filter((call) => call.providerExecuted !== true);
  return { text_length: visibleLength(textOf(text) ?? ""), tool_calls: calls.length };
}

/** Sentry has the text as it is or as a list in JSON. */
function readSentryReply(attributes: JsonObject): Reply | undefined {
  const [text, toolCalls] = [attributes["gen_ai.response.text"], attributes["gen_ai.response.tool_calls"]];
  if (typeof text !== "string" && toolCalls === undefined) return undefined;
  const list = unquoted(text);
  const texts = Array.isArray(list) && list.every((item) => typeof item === "string") ? list : [textOf(text) ?? ""];
  return measureMessages([{ content: texts.join(""), tool_calls: unquoted(toolCalls) }]);
}

function readAdkReply(attributes: JsonObject): Reply | undefined {
  const { content, finish_reason } = objectOf(unquoted(attributes["gcp.vertex.agent.llm_response"]));
  if ((content ?? finish_reason) === undefined) return undefined;
  return measureMessages([{ parts: objectOf(content).parts ?? [], finish_reason }]);
}

/** The older conventions put the reply in an event of the span, and Strands the newer ones too. */
function findMessagesInEvents(span: Span): unknown {
  if (span.events.length === 0) return undefined;
  const { message, finish_reason } = findEvent(span, "gen_ai.choice");
  const content = unquoted(message);
  if ((content ?? finish_reason) !== undefined)
    return [{ ...(isJsonObject(content) ? content : { content }), finish_reason }];
  return (
    findEvent(span, "gen_ai.client.inference.operation.details")["gen_ai.output.messages"] ??
    findEvent(span, "gen_ai.content.completion")["gen_ai.completion"]
  );
}

/** Langfuse records whatever the application gave it. Only a text or a message is known to be the reply. */
function readLangfuseReply(attributes: JsonObject): Reply | undefined {
  const output = attributes["langfuse.observation.output"];
  const message = objectOf(unquoted(output));
  if (message.role !== undefined) return measureMessages([message], true);
  return typeof output === "string" && !/^\s*[{[]/.test(output) ? measureParts([{ content: output }]) : undefined;
}

export function readReply(span: Span): Reply {
  const { attributes } = span;
  const written = attributes["gen_ai.output.messages"] ?? attributes["gen_ai.completion"] ?? findMessagesInEvents(span);
  const messages = objectsOf(unquoted(written));
  if (messages.length > 0) return measureMessages(messages);
  return (
    readFlatMessages(attributes) ??
    readAiSdkReply(span) ??
    readSentryReply(attributes) ??
    readAdkReply(attributes) ??
    readLangfuseReply(attributes) ??
    {}
  );
}

/** The reply, or one item of it, in a log event that holds nothing else. */
export function readReplyEvent({ name, body, attributes, recordsContent }: Span): Reply {
  const { index, message } = objectOf(unquoted(body));
  const messages = objectsOf(name === "gen_ai.choice" ? [message] : unquoted(attributes["gen_ai.output.messages"]));
  if (index || messages.length === 0) return {};
  const reply = measureMessages(messages, true);
  return recordsContent ? reply : { isRefusal: reply.isRefusal };
}
