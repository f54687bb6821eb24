import type { Draft } from "@/lib/records/fields";
import { REMAINDER } from "@/lib/records/spans/agent-totals";
import { remembered } from "@/lib/records/spelling";
import { stopKindOf } from "@/lib/records/stop-reasons";
import type { JsonObject } from "@/lib/records/types";
import { fillFrom } from "@/lib/records/unchecked";
import { isCut } from "../content";
import { countOf, millisecondsBetween, objectOf, textOf, unquoted } from "../json";
import { aiSdkProvider } from "../providers/ai-sdk";
import { readResponse } from "../response";
import { NAMES } from "./attribute-names";
import { findFirst } from "./attributes";
import { readCounts } from "./counts";
import { readReply } from "./reply";
import { otlpTime, type Span } from "./span-shapes";

/** A list, which may be written as JSON, as Python prints it, or with commas and the name of an enum. */
export function listReasons(value: unknown): unknown[] {
  if (typeof value !== "string") return Array.isArray(value) ? value : [value];
  const isList = /^\s*[[(]|^FinishReason\./.test(value);
  return isList ? (value.replaceAll("FinishReason.", "").match(/[\w-]+/g) ?? []) : [value];
}

/** There is a reason for each choice, and one cut is enough. */
export function readStopReason(attributes: JsonObject): unknown {
  const reasons = listReasons(findFirst(attributes, NAMES.reason));
  return reasons.find(isCut) ?? reasons.find(Boolean);
}

function readCost({ scope, attributes }: Span): number | undefined {
  const { total, ...parts } = objectOf(unquoted(attributes["langfuse.observation.cost_details"]));
  const amounts = total === undefined ? Object.values(parts) : [total];
  if (amounts.length > 0) return amounts.reduce<number>((sum, amount) => sum + (countOf(amount) ?? 0), 0);
  const cost = countOf(findFirst(attributes, NAMES.cost));
  // OpenLIT and LiteLLM write 0 for a model that they have no price for.
  const isEstimate = scope?.startsWith("openlit") || attributes["gen_ai.cost.total_cost"] !== undefined;
  return cost === 0 && isEstimate ? undefined : cost;
}

function readTimeToFirstToken({ attributes, events, start }: Span): number | undefined {
  const stated = countOf(findFirst(attributes, NAMES.secondsToFirstToken));
  // Strands has milliseconds where the conventions have seconds.
  if (stated !== undefined) return stated * (findFirst(attributes, NAMES.provider) === "strands-agents" ? 1 : 1000);
  const event = events.find(({ name }) => name === "First Token Stream Event");
  const first =
    textOf(attributes["langfuse.observation.completion_start_time"])?.replaceAll('"', "") ??
    otlpTime(event?.timeUnixNano ?? event?.time ?? event?.timestamp);
  return countOf(attributes["ai.response.msToFirstChunk"]) ?? (first ? millisecondsBetween(start, first) : undefined);
}

/** What a call's span and an agent's both may have. */
function readUsageAndPlace(span: Span): Draft {
  const { attributes } = span;
  const fields = readCounts(span);
  fields.model = findFirst(attributes, NAMES.model);
  fields.provider = aiSdkProvider(attributes["ai.model.provider"]) ?? findFirst(attributes, NAMES.provider);
  fields.cost_usd = readCost(span) ?? fields.cost_usd;
  fields.service_tier ??= findFirst(attributes, NAMES.servedTier);
  fields.session = findFirst(attributes, NAMES.session);
  fields.user = findFirst(attributes, NAMES.user);
  fields.route = findFirst(attributes, NAMES.route);
  fields.env = attributes["langfuse.environment"];
  fields.version = attributes["langfuse.release"];
  return fields;
}

/** Where OpenInference and OpenLLMetry have the tool with this number. */
const nameTool = remembered((number) => [
  `llm.tools.${number}.tool.json_schema`,
  `llm.request.functions.${number}.name`,
]);

function countToolsOffered(attributes: JsonObject): number | undefined {
  const listed = unquoted(findFirst(attributes, NAMES.tools));
  if (Array.isArray(listed)) return listed.length;
  let count = 0;
  while (findFirst(attributes, nameTool(String(count)))) count++;
  return count || undefined;
}

/** Takes back what an instrumentation writes where it does not know. */
function dropPlaceholders(fields: Draft, scope = ""): void {
  const isResponsesApi = textOf(fields.id)?.startsWith("resp_");
  const isStopped = fields.stop_reason === "stop";
  // Where it misses a stream's end, as when the app leaves, it says "error", and older releases "stop".
  if (scope === "@opentelemetry/instrumentation-openai" && fields.output_tokens === undefined) {
    if (fields.stop_reason === "error" || (isResponsesApi && isStopped)) fields.stop_reason = undefined;
  }
  // It writes tool calls and refusals as an empty text.
  if (scope === "@traceloop/instrumentation-openai" && isResponsesApi && !fields.tool_calls) {
    fields.tool_calls = undefined;
    if (isStopped && fields.text_length === 0) fields.text_length = undefined;
  }
  // A stream that was left early still has the count with which Anthropic opens it.
  if (scope.endsWith("anthropic") && fields.stop_reason === undefined && fields.output_tokens === 1) {
    fields.output_tokens = null;
  }
}

export function readModelCall(span: Span): Draft {
  const { attributes } = span;
  const parameters = objectOf(unquoted(findFirst(attributes, NAMES.parameters)));
  const fields = readUsageAndPlace(span);
  fields.id = findFirst(attributes, NAMES.id);
  fields.model ??= parameters.model;
  fields.stop_reason = readStopReason(attributes);
  const cap =
    findFirst(attributes, NAMES.cap) ??
    parameters.max_completion_tokens ??
    parameters.max_tokens ??
    parameters.max_output_tokens;
  // Langfuse writes "Infinity" or "inf" for none.
  fields.max_output_tokens = /^inf/i.test(textOf(cap) ?? "") ? undefined : cap;
  fields.context_window = attributes["gen_ai.context.window_size"];
  fields.tools_offered = countToolsOffered(attributes);
  fields.ttft_ms = readTimeToFirstToken(span);
  // OpenInference often has the stop reason and the id only in its copy of the response.
  const response = readResponse(objectOf(unquoted(findFirst(attributes, NAMES.output))))?.fields;
  const { isRefusal, ...reply } = readReply(span);
  fillFrom(fillFrom(fields, response), reply);
  const isRefused = isRefusal || response?.stop_reason === "refusal";
  if (isRefused && stopKindOf(textOf(fields.stop_reason) ?? "stop") === "natural") fields.stop_reason = "refusal";
  fields.service_tier ??= findFirst(attributes, NAMES.requestedTier) ?? parameters.service_tier;
  dropPlaceholders(fields, span.scope);
  return fields;
}

/** Totals count in tokens and cost. With no stop reason, cap or prompt size, they enter no rate and prove no window. */
export function readAgentTotals(span: Span): Draft {
  const fields = readUsageAndPlace(span);
  // Pydantic AI's name.
  fields.model ??= span.attributes.model_name;
  fields.purpose = REMAINDER;
  return fields;
}
