import { type Draft, fillFrom } from "@/lib/records/fields";
import { isJsonObject, type JsonObject } from "@/lib/records/types";
import { contentLength } from "../content";
import { type Format, skip } from "../format";
import { countOf, millisecondsBetween, objectOf, objectsOf, textOf, unquoted } from "../json";
import { attributesOf, hexId, makesRecord, ownFieldsOf } from "./attributes";
import { isModelCall, readClaudeCodeCall, readModelCall } from "./model-call";

const ERROR_CODES: readonly unknown[] = [2, "2", "STATUS_CODE_ERROR", "ERROR"];

/** Nanoseconds on the wire, where 0 means none, or seconds and nanoseconds in the JavaScript SDK. */
export function otlpTime(value: unknown): unknown {
  if (Array.isArray(value)) return (countOf(value[0]) ?? 0) * 1000 + Math.floor((countOf(value[1]) ?? 0) / 1e6);
  return (typeof value === "string" && /^\d+$/.test(value) ? Number(value) : value) || undefined;
}

function eventOf(span: JsonObject, name: string): JsonObject {
  return attributesOf(objectsOf(span.events).find((event) => event.name === name)?.attributes);
}

function errorOf(span: JsonObject, attributes: JsonObject): string | undefined {
  const { code, message } = objectOf(span.status);
  const type = textOf(attributes["error.type"]);
  if (type === undefined && !ERROR_CODES.includes(code)) return undefined;
  return textOf(message) ?? textOf(eventOf(span, "exception")["exception.message"]) ?? type ?? "error";
}

/** The older conventions put the reply in an event of the span. */
function replyInEvents(span: JsonObject): Draft | undefined {
  if (objectsOf(span.events).length === 0) return undefined;
  const choice = eventOf(span, "gen_ai.choice");
  const [completion] = objectsOf(unquoted(eventOf(span, "gen_ai.content.completion")["gen_ai.completion"]));
  const message = completion ?? objectOf(unquoted(choice.message));
  return { stop_reason: choice.finish_reason, text_length: contentLength(message.content) };
}

/** One span, from an export or as an SDK prints it. A log event is read as a span with no id of its own. */
export const otelSpan: Format = {
  name: "OpenTelemetry",
  recognises: (span) =>
    typeof span.name === "string" &&
    ((Array.isArray(span.attributes) && objectOf(span.attributes[0]).key !== undefined) ||
      (isJsonObject(span.attributes) && (span.spanId ?? span.spanContext ?? span._spanContext) !== undefined)),
  read(span) {
    const attributes = attributesOf(span.attributes);
    const own = ownFieldsOf(attributes);
    const call =
      readClaudeCodeCall(textOf(span.name) ?? "", attributes) ??
      (isModelCall(attributes) ? readModelCall(attributes) : undefined);
    if (!call && !makesRecord(own)) return skip("not a model call");

    const context = objectOf(span.spanContext ?? span._spanContext ?? span);
    const trace = hexId(context.traceId);
    const key = hexId(context.spanId);
    const within = hexId(span.parentSpanId ?? objectOf(span.parentSpanContext).spanId);
    const start = otlpTime(span.startTimeUnixNano ?? span.startTime);
    const ts = own?.ts ?? start ?? call?.ts;
    const fields = own ? fillFrom(own, call) : (call ?? {});
    fields.ts = ts;
    fields.id ??= key && `${trace ?? ""}-${key}`;
    fields.trace_id ??= trace;
    fields.error ??= errorOf(span, attributes);
    fields.duration_ms ??= millisecondsBetween(start, otlpTime(span.endTimeUnixNano ?? span.endTime));
    return { fields: fillFrom(fields, replyInEvents(span)), piece: { key, within } };
  },
};
