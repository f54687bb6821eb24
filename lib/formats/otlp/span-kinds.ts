import type { JsonObject } from "@/lib/records/types";
import { countOf, textOf } from "../json";
import { NAMES } from "./attribute-names";
import { findFirst } from "./attributes";
import { findCounts } from "./counts";

/** The conventions' names, then LiteLLM's, Semantic Kernel's and Sentry's. */
const CALL_OPERATION = new RegExp(
  `^(?:${[
    "chat|generate_content|text_completion|completion",
    "acompletion|atext_completion|agenerate_content|a?responses|anthropic_messages",
    "(?:chat|text)\\.(?:streaming_)?completions",
    "(?:generate|stream)_(?:text|object)",
  ].join("|")})$`,
);

/** These may have usage, but neither their own model call nor the totals of others. */
const NO_TOTALS = /embed|rerank|retriev|tool|image|speech|audio|transcri|moderat|llm_call/i;

function findLabel(attributes: JsonObject): unknown {
  return (
    attributes["openinference.span.kind"] ??
    attributes["ai.operationId"] ??
    attributes["gen_ai.operation.name"] ??
    attributes["llm.request.type"] ??
    attributes["traceloop.span.kind"] ??
    attributes["langfuse.observation.type"]
  );
}

/** Agent, chain and workflow spans repeat the usage of the calls under them, so each emitter's own label decides. */
export function isModelCall(attributes: JsonObject): boolean {
  if (attributes["langfuse.observation.type"] === "generation" && findFirst(attributes, NAMES.model)) return true;
  const label = findLabel(attributes);
  if (label !== undefined && label !== "span") {
    return typeof label === "string" && (/^LLM$|\.do(?:Generate|Stream)$/.test(label) || CALL_OPERATION.test(label));
  }
  // The oldest conventions have no label.
  if (findFirst(attributes, NAMES.model) === undefined) return false;
  return (
    (findFirst(attributes, NAMES.reason) ?? findCounts(attributes).output) !== undefined ||
    attributes["gcp.vertex.agent.llm_response"] !== undefined
  );
}

export function hasUsage(attributes: JsonObject): boolean {
  const { input, output } = findCounts(attributes);
  return Boolean(countOf(input) || countOf(output));
}

/** Whether a span that is no model call has the totals of the calls that it made. */
export function hasAgentTotals(attributes: JsonObject): boolean {
  const label = textOf(findLabel(attributes));
  if (label !== undefined && NO_TOTALS.test(label)) return false;
  // An embedding with no label has only an input.
  return hasUsage(attributes) && (label !== undefined || findCounts(attributes).output !== undefined);
}
