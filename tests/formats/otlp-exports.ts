import protobuf from "protobufjs";
import { INGEST_KEY, type TestServer } from "../support/server";

function anyValue(value: unknown): object {
  if (Array.isArray(value)) return { arrayValue: { values: value.map(anyValue) } };
  if (typeof value === "object" && value !== null) return { kvlistValue: { values: pairs(value) } };
  if (typeof value === "number") return Number.isInteger(value) ? { intValue: String(value) } : { doubleValue: value };
  return typeof value === "boolean" ? { boolValue: value } : { stringValue: value };
}

const pairs = (attributes: object) =>
  Object.entries(attributes).map(([key, value]) => ({ key, value: anyValue(value) }));

const hex = (number: number, digits: number) => number.toString(16).padStart(digits, "0");

export function span(ts: number, attributes: object, { trace = 1, id = 1, parent = 0, duration = 2000 } = {}) {
  return {
    name: "chat",
    traceId: hex(trace, 32),
    spanId: hex(id, 16),
    parentSpanId: parent ? hex(parent, 16) : "",
    startTimeUnixNano: `${ts}000000`,
    endTimeUnixNano: `${ts + duration}000000`,
    attributes: pairs(attributes),
  };
}

export const traces = (spans: object[], resource: object = {}) => ({
  resourceSpans: [{ resource: { attributes: pairs(resource) }, scopeSpans: [{ spans }] }],
});

/** Each span is given with the name of its instrumentation. */
export const scopedTraces = (spans: [scope: string, span: object][]) => ({
  resourceSpans: [{ scopeSpans: spans.map(([name, span]) => ({ scope: { name }, spans: [span] })) }],
});

export const logs = (
  records: { ts: number; body?: unknown; attributes?: object; [key: string]: unknown }[],
  resource: object = {},
) => ({
  resourceLogs: [
    {
      resource: { attributes: pairs(resource) },
      scopeLogs: [
        {
          logRecords: records.map(({ ts, body, attributes = {}, ...rest }) => ({
            timeUnixNano: `${ts}000000`,
            body: body === undefined ? undefined : anyValue(body),
            attributes: pairs(attributes),
            ...rest,
          })),
        },
      ],
    },
  ],
});

/** OTLP's messages, with the fields that Turnlog passes over too. */
const { root } = protobuf.parse(`
  syntax = "proto3";
  message traces { repeated ResourceSpans resource_spans = 1; }
  message logs { repeated ResourceLogs resource_logs = 1; }
  message ResourceSpans { Resource resource = 1; repeated ScopeSpans scope_spans = 2; string schema_url = 3; }
  message ResourceLogs { Resource resource = 1; repeated ScopeLogs scope_logs = 2; string schema_url = 3; }
  message Resource { repeated KeyValue attributes = 1; uint32 dropped_attributes_count = 2; }
  message Scope { string name = 1; string version = 2; repeated KeyValue attributes = 3; }
  message ScopeSpans { Scope scope = 1; repeated Span spans = 2; }
  message ScopeLogs { Scope scope = 1; repeated LogRecord log_records = 2; }
  message Span {
    bytes trace_id = 1; bytes span_id = 2; string trace_state = 3; bytes parent_span_id = 4; string name = 5;
    int32 kind = 6; fixed64 start_time_unix_nano = 7; fixed64 end_time_unix_nano = 8; repeated KeyValue attributes = 9;
    uint32 dropped_attributes_count = 10; repeated Event events = 11; Status status = 15; fixed32 flags = 16;
  }
  message Event { fixed64 time_unix_nano = 1; string name = 2; repeated KeyValue attributes = 3; }
  enum StatusCode { STATUS_CODE_UNSET = 0; STATUS_CODE_OK = 1; STATUS_CODE_ERROR = 2; }
  message Status { string message = 2; StatusCode code = 3; }
  message LogRecord {
    fixed64 time_unix_nano = 1; int32 severity_number = 2; string severity_text = 3; AnyValue body = 5;
    repeated KeyValue attributes = 6; fixed32 flags = 8; bytes trace_id = 9; bytes span_id = 10;
    fixed64 observed_time_unix_nano = 11; string event_name = 12;
  }
  message KeyValue { string key = 1; AnyValue value = 2; }
  message AnyValue {
    oneof value {
      string string_value = 1; bool bool_value = 2; int64 int_value = 3; double double_value = 4;
      ArrayValue array_value = 5; KeyValueList kvlist_value = 6; bytes bytes_value = 7;
    }
  }
  message ArrayValue { repeated AnyValue values = 1; }
  message KeyValueList { repeated KeyValue values = 1; }
`);

/** Text cannot be relied on for a 64-bit number, since protobufjs rounds it where the package `long` is missing. */
function halves(digits: string | number) {
  const bits = BigInt.asUintN(64, BigInt(digits));
  return { low: Number(bits & 0xffffffffn), high: Number(bits >> 32n) };
}

/** The same export as protobuf, written by protobufjs's own encoder. */
export function asProtobuf(signal: "traces" | "logs", body: object): Uint8Array {
  const message = JSON.parse(JSON.stringify(body), (key, value) => {
    if (/^(?:trace|span|parentSpan)Id$/.test(key)) return Buffer.from(value, "hex");
    if (key === "doubleValue") return Number(value ?? Number.NaN);
    if (key === "code" && typeof value === "string") return root.lookupEnum("StatusCode").values[value];
    return /UnixNano$|^intValue$/.test(key) ? halves(value) : value;
  });
  return root.lookupType(signal).encode(message).finish();
}

/** Posts an export of either signal, which must be taken. Gives the answer, if that is JSON. */
export async function postExport(server: TestServer, body: object, service: string, isProtobuf = false) {
  const signal = "resourceLogs" in body ? "logs" : "traces";
  const answer = await server.request(`/v1/${signal}?service=${service}`, {
    method: "POST",
    key: INGEST_KEY,
    headers: { "content-type": isProtobuf ? "application/x-protobuf" : "application/json" },
    body: isProtobuf ? Buffer.from(asProtobuf(signal, body)) : JSON.stringify(body),
  });
  if (!answer.ok) throw new Error(`The export was answered with ${answer.status}: ${await answer.text()}`);
  return isProtobuf ? undefined : answer.json();
}

/** A service's turns, oldest first. */
export async function storedTurns(server: TestServer, service: string) {
  return (await server.read("turns", { from: "2020-01-01", service, limit: "1000" })).turns.reverse();
}
