import { errorMessageOf, maskError } from "./error-text";
import { classify, whyUnjudged } from "./outcome";
import { rejectedSize } from "./overflow";
import { normalPurpose } from "./purpose";
import type { TurnFields } from "./schemas";
import { DEFAULT_SERVICE, type Tag, type Turn } from "./types";

/** Parts that exceed their whole were evidently left out of it. */
function including(whole: number | undefined, parts: number): number | undefined {
  return whole !== undefined && parts > whole ? whole + parts : whole;
}

export function judge(turn: Turn): Turn {
  turn.outcome = classify(turn).outcome;
  turn.judged = whyUnjudged(turn, turn.outcome) === null;
  return turn;
}

/** Completes checked fields into a classified turn. Each field is named, as spreading would halve the ingest rate. */
export function buildTurn(fields: TurnFields, ts: number, tags: readonly Tag[], error: unknown): Turn {
  const cap = fields.max_output_tokens;
  const input = including(fields.input_tokens, (fields.cache_read_tokens ?? 0) + (fields.cache_write_tokens ?? 0));
  const message = error === undefined ? undefined : errorMessageOf(error);
  const defaultPurpose = cap !== undefined && cap <= 1 ? "probe" : undefined;
  return judge({
    type: "turn",
    ts,
    id: fields.id ?? "",
    service: fields.service ?? DEFAULT_SERVICE,
    env: fields.env,
    instance: fields.instance,
    route: fields.route,
    version: fields.version,
    provider: fields.provider,
    model: fields.model,
    session: fields.session,
    user: fields.user,
    trace_id: fields.trace_id,
    request_id: fields.request_id,
    attempt: fields.attempt ?? 1,
    purpose: fields.purpose === undefined ? defaultPurpose : normalPurpose(fields.purpose),
    billing: fields.billing,
    stop_reason: fields.stop_reason,
    error: message === undefined ? undefined : maskError(message),
    input_tokens: input,
    output_tokens: including(fields.output_tokens, fields.reasoning_tokens ?? 0),
    cache_read_tokens: fields.cache_read_tokens,
    cache_write_tokens: fields.cache_write_tokens,
    reasoning_tokens: fields.reasoning_tokens,
    max_output_tokens: cap,
    text_length: fields.text_length,
    tool_calls: fields.tool_calls,
    context_window: fields.context_window,
    declared_window: fields.declared_window,
    request_bytes: fields.request_bytes,
    overhead_bytes: fields.overhead_bytes,
    tools_offered: fields.tools_offered,
    duration_ms: fields.duration_ms,
    cost_usd: fields.cost_usd,
    charged: fields.charged,
    tags,
    rejected_tokens: fields.rejected_tokens ?? (message === undefined ? undefined : rejectedSize(message, input)),
    outcome: "unknown",
    judged: false,
  });
}
