import protobuf from "protobufjs";
import type { JsonObject } from "@/lib/records/types";
import { MOST_VALUES } from "../json-scan";

export type Signal = "traces" | "logs";

/** The fields that Turnlog reads, under their OTLP numbers. The decoder passes over the rest. */
const { root } = protobuf.parse(`
  syntax = "proto3";
  message traces { repeated ResourceSpans resource_spans = 1; }
  message logs { repeated ResourceLogs resource_logs = 1; }
  message ResourceSpans { Resource resource = 1; repeated ScopeSpans scope_spans = 2; }
  message ResourceLogs { Resource resource = 1; repeated ScopeLogs scope_logs = 2; }
  message Resource { repeated KeyValue attributes = 1; }
  message ScopeSpans { repeated Span spans = 2; }
  message ScopeLogs { repeated LogRecord log_records = 2; }
  message Span {
    bytes trace_id = 1; bytes span_id = 2; bytes parent_span_id = 4; string name = 5;
    fixed64 start_time_unix_nano = 7; fixed64 end_time_unix_nano = 8;
    repeated KeyValue attributes = 9; repeated Event events = 11; SpanStatus status = 15;
  }
  message Event { string name = 2; repeated KeyValue attributes = 3; }
  message SpanStatus { string message = 2; int32 code = 3; }
  message LogRecord {
    fixed64 time_unix_nano = 1; AnyValue body = 5; repeated KeyValue attributes = 6;
    bytes trace_id = 9; bytes span_id = 10; fixed64 observed_time_unix_nano = 11; string event_name = 12;
  }
  message KeyValue { string key = 1; AnyValue value = 2; }
  message AnyValue {
    optional string string_value = 1; optional bool bool_value = 2; optional int64 int_value = 3;
    optional double double_value = 4; ArrayValue array_value = 5; KeyValueList kvlist_value = 6;
  }
  message ArrayValue { repeated AnyValue values = 1; }
  message KeyValueList { repeated KeyValue values = 1; }
  message Response { PartialSuccess partial_success = 1; }
  message PartialSuccess { int64 rejected = 1; string error_message = 2; }
  message Status { string message = 2; }
`);

class TooManyFields extends Error {}

class CountingReader extends protobuf.BufferReader {
  #fields = 0;

  override tag(): number {
    if (++this.#fields > MOST_VALUES) throw new TooManyFields();
    return super.tag();
  }
}

/** An export in the same shape as its JSON, or undefined if it has too many values. Throws where the bytes are no export. */
export function decodeExport(signal: Signal, bytes: Buffer): JsonObject | undefined {
  try {
    return root.lookupType(signal).decode(new CountingReader(bytes)) as unknown as JsonObject;
  } catch (error) {
    if (error instanceof TooManyFields) return undefined;
    throw error;
  }
}

export function encodeMessage(type: Signal | "Response" | "Status", message: JsonObject): Uint8Array {
  const codec = root.lookupType(type);
  return codec.encode(codec.fromObject(message)).finish();
}
