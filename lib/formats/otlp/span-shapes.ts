import { isJsonObject, type JsonObject } from "@/lib/records/types";
import { countOf, objectOf, objectsOf, textOf } from "../json";
import { attributesOf, hexId } from "./attributes";

/** What the rest of its export says about a span or a log event. */
export interface Surroundings {
  /** The name of the instrumentation. */
  scope?: string;
  /** See `SpanFacts`. */
  above?: string[];
  isEvent?: boolean;
  /** A model call beneath it has usage. */
  hasCountedCalls?: boolean;
  /** Others of its kind hold their text, so where it has none there was none. */
  recordsContent?: boolean;
}

/** A span or log event, whichever way it was written. */
export interface Span extends Surroundings {
  name: string;
  trace?: string;
  id?: string;
  above: string[];
  start: unknown;
  end: unknown;
  hasFailed: boolean;
  isOk: boolean;
  statusMessage?: string;
  attributes: JsonObject;
  events: JsonObject[];
  /** Of a log event. */
  body?: unknown;
  /** Where the span carries its own. */
  resource?: unknown;
}

// A symbol, so that no line can claim it and no made-up id depends on it.
const SURROUNDINGS = Symbol.for("turnlog.surroundings");

export function withSurroundings(line: JsonObject, surroundings: Surroundings): JsonObject {
  return Object.assign(line, { [SURROUNDINGS]: surroundings });
}

/** Nanoseconds on the wire, where 0 means none, seconds and nanoseconds in the JavaScript SDK, or Python's ISO 8601. */
export function otlpTime(value: unknown): unknown {
  if (Array.isArray(value)) return (countOf(value[0]) ?? 0) * 1000 + Math.floor((countOf(value[1]) ?? 0) / 1e6);
  return (typeof value === "string" && /^\d+$/.test(value) ? Number(value) : value) || undefined;
}

function isFromPython(line: JsonObject): boolean {
  return objectOf(line.context).span_id !== undefined && isJsonObject(line.attributes);
}

/** A log record as the JavaScript SDK holds it, which is how Gemini CLI writes its telemetry to a file. */
function isSdkEvent(line: JsonObject): boolean {
  return (
    Array.isArray(line.hrTime) && /^(?:gen_ai|gemini_cli)\./.test(textOf(objectOf(line.attributes)["event.name"]) ?? "")
  );
}

export function isSpan(line: JsonObject): boolean {
  if (typeof line.name !== "string") return isSdkEvent(line);
  if (Array.isArray(line.attributes)) return objectOf(line.attributes[0]).key !== undefined;
  return (
    isFromPython(line) ||
    (isJsonObject(line.attributes) && (line.spanId ?? line.spanContext ?? line._spanContext) !== undefined)
  );
}

const ERROR_CODES: readonly unknown[] = [2, "2", "STATUS_CODE_ERROR", "ERROR"];
const OK_CODES: readonly unknown[] = [1, "1", "STATUS_CODE_OK", "OK"];

export function readSpan(line: JsonObject): Span {
  const surroundings = (line as { [SURROUNDINGS]?: Surroundings })[SURROUNDINGS];
  const attributes = attributesOf(line.attributes);
  const isEvent = surroundings?.isEvent ?? isSdkEvent(line);
  const context = objectOf(line.spanContext ?? line._spanContext ?? (isFromPython(line) ? line.context : line));
  const id = hexId(context.spanId ?? context.span_id);
  const parent = hexId(line.parentSpanId ?? line.parent_id ?? objectOf(line.parentSpanContext).spanId);
  const status = objectOf(line.status);
  const code = status.code ?? status.status_code;
  const around = isEvent ? (parent ?? id) : (parent ?? "");
  return {
    name: textOf(line.name) ?? textOf(attributes["event.name"]) ?? "",
    scope: surroundings?.scope ?? textOf(objectOf(line.instrumentationScope ?? line.instrumentationLibrary).name),
    trace: hexId(context.traceId ?? context.trace_id),
    id: isEvent ? undefined : id,
    above: surroundings?.above ?? (around === undefined ? [] : [around]),
    isEvent,
    hasCountedCalls: surroundings?.hasCountedCalls,
    recordsContent: surroundings?.recordsContent,
    start: otlpTime(line.startTimeUnixNano ?? line.startTime ?? line.start_time ?? line.hrTime),
    end: otlpTime(line.endTimeUnixNano ?? line.endTime ?? line.end_time),
    hasFailed: ERROR_CODES.includes(code),
    isOk: OK_CODES.includes(code),
    statusMessage: textOf(status.message ?? status.description),
    attributes,
    events: objectsOf(line.events),
    body: line.body,
    resource: isFromPython(line) ? line.resource : undefined,
  };
}

/** The attributes of a span's last event of that name. */
export function findEvent({ events }: Span, name: string): JsonObject {
  return attributesOf(events.findLast((event) => event.name === name)?.attributes);
}
