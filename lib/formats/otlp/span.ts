import { hash } from "node:crypto";
import type { Draft } from "@/lib/records/fields";
import type { SpanFacts } from "@/lib/records/spans/lines";
import { remembered } from "@/lib/records/spelling";
import { fillFrom } from "@/lib/records/unchecked";
import { type Format, type Reading, skip } from "../format";
import { millisecondsBetween } from "../json";
import { makesRecord, ownFieldsOf, readResource } from "./attributes";
import { findTwinKey, readCodingAgentCall } from "./coding-agents";
import { addFailure } from "./failure";
import { readAgentTotals, readModelCall } from "./model-call";
import { readReplyEvent } from "./reply";
import { hasAgentTotals, isModelCall } from "./span-kinds";
import { isSpan, readSpan, type Span } from "./span-shapes";

const NO_CALL = "not a model call";

/** Short, since it is stored with each turn, and a hash, since an application may name a span anything. */
const hashSource = remembered((name) => hash("sha256", name, "base64url").slice(0, 6));

function buildReading(span: Span, fields: Draft, facts: Omit<SpanFacts, "above">): Reading {
  const { id, trace, above, start, end } = span;
  fields.id ??= id && `${trace ?? ""}-${id}`;
  fields.trace_id ??= trace;
  fields.duration_ms ??= millisecondsBetween(start, end);
  const piece = {
    key: id,
    within: above[0] || undefined,
    span: { ...facts, above, source: hashSource(span.scope ?? span.name) },
    // With no time of its own, its first copy may be of any age.
    since: fields.ts === undefined && trace !== undefined ? 0 : undefined,
  };
  return { fields, piece, assumed: span.resource ? readResource(span.resource) : undefined };
}

function skipAloud(reason: string): Reading {
  return { skipped: reason, warning: `skipped: ${reason}` };
}

/** An agent's totals count until a call beneath it does, which takes a trace to find out. */
function readAgent(span: Span, own: Draft | undefined): Reading {
  // The AI SDK always writes a span for each call, but with no context manager it puts each in a trace of its own.
  if (span.hasCountedCalls || span.attributes["ai.operationId"] !== undefined) {
    return skip("it repeats the usage of the model calls beneath it");
  }
  const totals = readAgentTotals(span);
  const fields = { ...fillFrom(own ?? {}, totals), id: undefined, purpose: totals.purpose, ts: span.start };
  const lacking = (fields.model === undefined && "model") || (!(span.trace && span.id) && "trace and span ids");
  if (lacking) {
    return skipAloud(`an agent's span has usage but no ${lacking}, so only the spans of its model calls can count`);
  }
  return buildReading(span, fields, { role: "agent" });
}

/** An event that holds only a reply adds to the turn of its span. */
function readNote(span: Span): Reading {
  const { text_length, tool_calls, isRefusal } = readReplyEvent(span);
  const isUseful = (text_length ?? isRefusal) !== undefined && span.trace !== undefined && span.above.length > 0;
  if (!isUseful) return skip(NO_CALL);
  // A record needs a model, but this one never becomes a turn.
  const fields = { ts: span.start, model: "(that of its span)", type: "turn" };
  return buildReading(span, fields, { role: "reply", reply: { text_length, tool_calls, isRefusal } });
}

/** Some send the event of a call's details before the call too. */
function tellsOfAnEnd({ id, stop_reason, error, input_tokens, output_tokens, text_length }: Draft): boolean {
  return (id ?? stop_reason ?? error ?? input_tokens ?? output_tokens ?? text_length) !== undefined;
}

/** One span or log event, from an export or as an SDK prints it. */
export const otelSpan: Format = {
  name: "OpenTelemetry",
  recognises: isSpan,
  read(line) {
    const span = readSpan(line);
    const { attributes, isEvent } = span;
    const own = ownFieldsOf(attributes);
    const call = readCodingAgentCall(span) ?? (isModelCall(attributes) ? readModelCall(span) : undefined);
    if (!call && !makesRecord(own)) {
      if (isEvent) return readNote(span);
      return hasAgentTotals(attributes) ? readAgent(span, own) : skip(NO_CALL);
    }
    const ts = own?.ts ?? span.start ?? call?.ts;
    const found = call ?? {};
    addFailure(found, span);
    const fields = own ? fillFrom(own, found) : found;
    if (isEvent && !makesRecord(own) && !tellsOfAnEnd(fields)) return skip("it tells of a call that has yet to end");
    const isNote = own?.type === undefined && fields.model === undefined && fields.output_tokens === undefined;
    if (isEvent && isNote) return readNote(span);
    if (found.output_tokens === null) fields.output_tokens ??= null;
    fields.ts = ts;
    return buildReading(span, fields, { role: isEvent ? "event" : "call", twin: findTwinKey(span) });
  },
};
