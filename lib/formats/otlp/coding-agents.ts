import type { Draft } from "@/lib/records/fields";
import { textOf } from "../json";
import { type Apart, countsIn, usageFields } from "../usage";
import { NAMES } from "./attribute-names";
import { findFirst } from "./attributes";
import { listReasons, readModelCall, readStopReason } from "./model-call";
import type { Span } from "./span-shapes";

// Claude Code and Gemini CLI have events of their own, with bare names for their attributes.

const CLAUDE_CODE_CALLS = /^(?:claude_code\.)?(?:api_request|api_error|llm_request)$/;
const GEMINI_CLI_CALLS = /^gemini_cli\.api_(?:response|error)$/;

function readBareAttributes({ attributes }: Span, apart: Apart): Draft {
  // Bare names such as `prompt` and `tool` hold text here.
  const counts = Object.fromEntries(Object.entries(attributes).filter(([name]) => name.includes("token")));
  const fields = usageFields(countsIn(counts), apart);
  fields.model = attributes.model;
  fields.error = attributes.error;
  fields.http_status = findFirst(attributes, NAMES.httpStatus);
  fields.duration_ms = attributes.duration_ms;
  fields.session = findFirst(attributes, NAMES.session);
  return fields;
}

/** It writes a call both as a log event and as a span, under the id of the request. */
function readClaudeCodeCall(span: Span): Draft {
  const { attributes } = span;
  const fields = readBareAttributes(span, { cache: true });
  fields.id = attributes.request_id ?? findFirst(attributes, NAMES.id);
  fields.stop_reason = attributes.stop_reason ?? readStopReason(attributes);
  fields.cost_usd = attributes.cost_usd;
  fields.route = attributes.query_source;
  fields.ttft_ms = attributes.ttft_ms;
  fields.service_tier = attributes.speed;
  return fields;
}

function isFromGeminiCli({ scope, name, attributes }: Span): boolean {
  const hasItsAttributes = attributes["installation.id"] !== undefined && attributes["event.timestamp"] !== undefined;
  return scope === "gemini-cli" || name.startsWith("gemini_cli.") || hasItsAttributes;
}

/**
 * Gemini CLI ends a call with two events: its own has the thoughts, and the conventions' has the id and the cap.
 * They share only their session, their time and their counts.
 */
export function findTwinKey(span: Span): string | undefined {
  const { attributes } = span;
  if (!span.isEvent || !isFromGeminiCli(span)) return undefined;
  const input = attributes.input_token_count ?? attributes["gen_ai.usage.input_tokens"];
  const time = attributes["event.timestamp"] ?? span.start;
  return (
    [attributes["session.id"], time, input]
      .filter((part) => typeof part === "string" || typeof part === "number")
      .join("-") || undefined
  );
}

function readGeminiCliCall(span: Span): Draft {
  const { attributes } = span;
  const isOwn = GEMINI_CLI_CALLS.test(span.name);
  const fields = isOwn ? readBareAttributes(span, { reasoning: true }) : readModelCall(span);
  fields.id ??= findTwinKey(span);
  fields.route ??= textOf(attributes.role);
  // There is a reason for each chunk, and "stop" for those that had none.
  fields.stop_reason = listReasons(attributes.finish_reasons ?? findFirst(attributes, NAMES.reason)).at(-1);
  return fields;
}

export function isCodingAgentEvent(name: string): boolean {
  return name.startsWith("claude_code.") || name.startsWith("gemini_cli.");
}

export function readCodingAgentCall(span: Span): Draft | undefined {
  const { name, attributes } = span;
  if (attributes.model !== undefined && CLAUDE_CODE_CALLS.test(name)) return readClaudeCodeCall(span);
  const isDetails = span.isEvent && attributes["gen_ai.usage.output_tokens"] !== undefined && isFromGeminiCli(span);
  return isDetails || GEMINI_CLI_CALLS.test(name) ? readGeminiCliCall(span) : undefined;
}
