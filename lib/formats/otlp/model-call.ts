import { type Draft, fillFrom } from "@/lib/records/fields";
import type { JsonObject } from "@/lib/records/types";
import { contentLength, isCut, lengthOf, ofType } from "../content";
import { objectOf, objectsOf, textOf, unquoted } from "../json";
import { aiSdkProvider, aiSdkUsage } from "../providers/ai-sdk";
import { readResponse } from "../response";
import { usageFields } from "../usage";

/** Each field's attributes in the GenAI conventions, new then old, OpenInference, OpenLLMetry and the AI SDK. */
const NAMES = {
  id: ["gen_ai.response.id", "ai.response.id"],
  model: [
    "gen_ai.response.model",
    "llm.response.model_name",
    "llm.model_name",
    "ai.response.model",
    "gen_ai.request.model",
    "llm.request.model_name",
    "ai.model.id",
  ],
  provider: ["gen_ai.provider.name", "llm.provider", "gen_ai.system", "llm.system"],
  reason: [
    "gen_ai.response.finish_reasons",
    "gen_ai.response.finish_reason",
    "gen_ai.completion.0.finish_reason",
    "gen_ai.response.stop_reason",
    "llm.finish_reason",
    "llm.response.finish_reason",
    "llm.response.stop_reason",
    "ai.response.finishReason",
    "anthropic.message.stop_reason",
  ],
  input: ["gen_ai.usage.input_tokens", "gen_ai.usage.prompt_tokens", "llm.token_count.prompt"],
  output: ["gen_ai.usage.output_tokens", "gen_ai.usage.completion_tokens", "llm.token_count.completion"],
  total: ["gen_ai.usage.total_tokens", "llm.usage.total_tokens", "llm.token_count.total"],
  cacheRead: [
    "gen_ai.usage.cache_read.input_tokens",
    "gen_ai.usage.cache_read_input_tokens",
    "llm.token_count.prompt_details.cache_read",
  ],
  cacheWrite: [
    "gen_ai.usage.cache_write.input_tokens",
    "gen_ai.usage.cache_creation.input_tokens",
    "gen_ai.usage.cache_creation_input_tokens",
    "llm.token_count.prompt_details.cache_write",
  ],
  reasoning: [
    "gen_ai.usage.reasoning.output_tokens",
    "gen_ai.usage.reasoning_tokens",
    "llm.usage.reasoning_tokens",
    "llm.token_count.completion_details.reasoning",
  ],
  cap: ["gen_ai.request.max_tokens", "ai.settings.maxOutputTokens", "ai.settings.maxTokens"],
  cost: ["llm.cost.total", "gen_ai.usage.cost"],
  session: ["gen_ai.conversation.id", "session.id", "ai.telemetry.metadata.sessionId"],
  user: ["user.id", "enduser.id", "ai.telemetry.metadata.userId"],
  route: ["ai.telemetry.functionId", "gen_ai.agent.name"],
} as const;

function first(attributes: JsonObject, names: readonly string[]): unknown {
  for (const name of names) {
    const value = attributes[name];
    if (value !== undefined && value !== null && value !== "") return value;
  }
  return undefined;
}

const CALL_OPERATIONS: readonly unknown[] = ["chat", "generate_content", "text_completion", "completion"];

/** Agent, chain and workflow spans repeat the usage of the calls under them, so each emitter's own label decides. */
export function isModelCall(attributes: JsonObject): boolean {
  const kind = attributes["openinference.span.kind"];
  if (kind !== undefined) return kind === "LLM";
  const aiOperation = textOf(attributes["ai.operationId"]);
  if (aiOperation !== undefined) return aiOperation.endsWith(".doGenerate") || aiOperation.endsWith(".doStream");
  const operation = attributes["gen_ai.operation.name"] ?? attributes["llm.request.type"];
  if (operation !== undefined) return CALL_OPERATIONS.includes(operation);
  if (attributes["traceloop.span.kind"] !== undefined) return false;
  // The oldest conventions have no label.
  return (
    first(attributes, NAMES.model) !== undefined &&
    (first(attributes, NAMES.output) ?? first(attributes, NAMES.reason)) !== undefined
  );
}

/** There is one reason for each choice, in a list that some emitters write as a JSON string. */
function reasonOf(value: unknown): unknown {
  const reasons = unquoted(value);
  return Array.isArray(reasons) ? (reasons.find(isCut) ?? reasons[0]) : reasons;
}

function countIndexed(attributes: JsonObject, prefix: string, suffix: string): number {
  let count = 0;
  while (attributes[`${prefix}.${count}.${suffix}`] !== undefined) count++;
  return count;
}

/** Content is opt-in. Where it was not recorded, its length is unknown and not 0. */
function replyOf(attributes: JsonObject): Draft {
  const [message] = objectsOf(unquoted(attributes["gen_ai.output.messages"] ?? attributes["gen_ai.completion"]));
  if (message) {
    const { parts, content, finish_reason } = message;
    return {
      stop_reason: finish_reason,
      text_length: Array.isArray(parts) ? lengthOf(ofType(parts, "text"), "content") : contentLength(content),
      tool_calls: Array.isArray(parts) ? ofType(parts, "tool_call").length : undefined,
    };
  }
  const text =
    attributes["gen_ai.completion.0.content"] ??
    attributes["llm.output_messages.0.message.content"] ??
    attributes["llm.output_messages.0.message.contents.0.message_content.text"] ??
    attributes["ai.response.text"] ??
    attributes["ai.response.object"];
  const toolCalls =
    countIndexed(attributes, "gen_ai.completion.0.tool_calls", "name") ||
    countIndexed(attributes, "llm.output_messages.0.message.tool_calls", "tool_call.function.name") ||
    objectsOf(unquoted(attributes["ai.response.toolCalls"])).length;
  return { text_length: text === "__REDACTED__" ? undefined : contentLength(text), tool_calls: toolCalls || undefined };
}

const AI_SDK_COUNTS = [
  "inputTokens",
  "promptTokens",
  "outputTokens",
  "completionTokens",
  "totalTokens",
  "cachedInputTokens",
  "reasoningTokens",
];

function aiSdkUsageOf(attributes: JsonObject): Draft {
  const usage: JsonObject = Object.fromEntries(AI_SDK_COUNTS.map((name) => [name, attributes[`ai.usage.${name}`]]));
  const cacheReadTokens = attributes["ai.usage.inputTokenDetails.cacheReadTokens"];
  const cacheWriteTokens = attributes["ai.usage.inputTokenDetails.cacheWriteTokens"];
  if ((cacheReadTokens ?? cacheWriteTokens) !== undefined)
    usage.inputTokenDetails = { cacheReadTokens, cacheWriteTokens };
  usage.reasoningTokens ??= attributes["ai.usage.outputTokenDetails.reasoningTokens"];
  usage.inputTokens ??= first(attributes, NAMES.input);
  usage.outputTokens ??= first(attributes, NAMES.output);
  // Version 6 already includes the cache, even on the spans that give no details.
  const version = Number(/\bai\/(\d+)/.exec(textOf(attributes["ai.request.headers.user-agent"]) ?? "")?.[1]);
  if (version >= 6) usage.inputTokenDetails ??= {};
  const metadata = objectOf(unquoted(attributes["ai.response.providerMetadata"]));
  return aiSdkUsage(usage, metadata, textOf(attributes["ai.model.provider"]));
}

function usageOf(attributes: JsonObject): Draft {
  if (attributes["ai.operationId"] !== undefined) return aiSdkUsageOf(attributes);
  return usageFields({
    input: first(attributes, NAMES.input),
    output: first(attributes, NAMES.output),
    total: first(attributes, NAMES.total),
    cacheRead: first(attributes, NAMES.cacheRead),
    cacheWrite: first(attributes, NAMES.cacheWrite),
    reasoning: first(attributes, NAMES.reasoning),
  });
}

export function readModelCall(attributes: JsonObject): Draft {
  const parameters = objectOf(unquoted(attributes["llm.invocation_parameters"]));
  const fields = usageOf(attributes);
  fields.id = first(attributes, NAMES.id);
  fields.model = first(attributes, NAMES.model) ?? parameters.model;
  fields.provider = aiSdkProvider(attributes["ai.model.provider"]) ?? first(attributes, NAMES.provider);
  fields.stop_reason = reasonOf(first(attributes, NAMES.reason));
  fields.max_output_tokens =
    first(attributes, NAMES.cap) ??
    parameters.max_completion_tokens ??
    parameters.max_tokens ??
    parameters.max_output_tokens;
  fields.context_window = attributes["gen_ai.context.window_size"];
  fields.cost_usd = first(attributes, NAMES.cost);
  fields.session = first(attributes, NAMES.session);
  fields.user = first(attributes, NAMES.user);
  fields.route = first(attributes, NAMES.route);
  // OpenInference often has the stop reason and the id only in its copy of the response.
  const response = readResponse(objectOf(unquoted(attributes["output.value"])))?.fields;
  return fillFrom(fillFrom(fields, response), replyOf(attributes));
}

const CLAUDE_CODE_CALLS = /^(?:claude_code\.)?(api_request|api_error|llm_request)$/;

/** Claude Code's own telemetry, which writes a call both as a log event and as a span. */
export function readClaudeCodeCall(name: string, attributes: JsonObject): Draft | undefined {
  if (attributes.model === undefined || !CLAUDE_CODE_CALLS.test(name)) return undefined;
  const fields = usageFields(
    {
      input: attributes.input_tokens,
      output: attributes.output_tokens,
      cacheRead: attributes.cache_read_tokens,
      cacheWrite: attributes.cache_creation_tokens,
    },
    { cache: true },
  );
  fields.id = attributes.request_id ?? first(attributes, NAMES.id);
  fields.model = attributes.model;
  fields.stop_reason = attributes.stop_reason ?? reasonOf(first(attributes, NAMES.reason));
  fields.error = attributes.error;
  fields.cost_usd = attributes.cost_usd;
  fields.duration_ms = attributes.duration_ms;
  fields.route = attributes.query_source;
  fields.session = first(attributes, NAMES.session);
  return fields;
}
