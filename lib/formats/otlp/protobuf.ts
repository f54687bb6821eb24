import protobuf from "protobufjs";
import type { JsonObject } from "@/lib/records/types";
import { MOST_VALUES } from "../json-scan";

// Exports are decoded field by field into the shape of their JSON. The decoders that protobufjs generates give a 64-bit
// field that was never sent the value 0, and its type depends on whether the bundler found the package `long`.

export type Signal = "traces" | "logs";

const [VARINT, FIXED_64, SIZED] = [0, 1, 2];
const DEEPEST = 100;
const MOST_KEYS_OF_ONE_SIZE = 8;

class TooManyFields extends Error {}

type ReadValue = (reader: ExportReader) => unknown;
type Field = { name: string; wire: number; read: ReadValue; repeats?: boolean };
/** The fields that Turnlog reads, by their OTLP numbers. The rest are passed over. */
type Message = Record<number, Field>;

class ExportReader extends protobuf.BufferReader {
  #fields = 0;
  #depth = 0;
  /** The keys that were read so far, by their size in bytes. */
  readonly #keys = new Map<number, { start: number; text: string }[]>();

  constructor(private readonly bytesRead: Buffer) {
    super(bytesRead);
  }

  /** Reads fields up to the end of the enclosing message. */
  fields(message: Message): JsonObject {
    const object: JsonObject = {};
    while (this.pos < this.len) {
      if (++this.#fields > MOST_VALUES) throw new TooManyFields();
      const tag = this.tag();
      const field = message[tag >>> 3];
      if (field?.wire !== (tag & 7)) this.skipType(tag & 7, 0, tag >>> 3);
      else if (!field.repeats) object[field.name] = field.read(this);
      else if (object[field.name]) (object[field.name] as unknown[]).push(field.read(this));
      else object[field.name] = [field.read(this)];
    }
    return object;
  }

  nested(message: Message): JsonObject {
    const outerEnd = this.len;
    const end = this.uint32() + this.pos;
    if (end > outerEnd || ++this.#depth > DEEPEST) throw new RangeError("The message is cut short or too deep.");
    this.len = end;
    const object = this.fields(message);
    this.len = outerEnd;
    this.#depth--;
    return object;
  }

  /** Every span repeats the same few keys, and knowing one again is several times quicker than decoding it. */
  key(): string {
    const size = this.uint32();
    const start = this.pos;
    this.skip(size);
    const known = this.#keys.getOrInsertComputed(size, () => []);
    for (const key of known) if (this.#repeats(key.start, start, size)) return key.text;
    const text = this.bytesRead.toString("utf8", start, this.pos);
    if (known.length < MOST_KEYS_OF_ONE_SIZE) known.push({ start, text });
    return text;
  }

  /** From the end, since keys share their beginnings. */
  #repeats(earlier: number, start: number, size: number): boolean {
    const bytes = this.bytesRead;
    for (let at = size - 1; at >= 0; at--) if (bytes[earlier + at] !== bytes[start + at]) return false;
    return true;
  }

  encoded(encoding: "hex" | "base64"): string {
    const size = this.uint32();
    this.skip(size);
    return this.bytesRead.toString(encoding, this.pos - size, this.pos);
  }

  /** The nearest double, which is also what the JSON of a time is read as. */
  nanoseconds(): number {
    return this.fixed32() + this.fixed32() * 2 ** 32;
  }

  /** Past 2^49 it is given as text, which stays exact. */
  integer(): number | string {
    const start = this.pos;
    this.skip();
    if (this.pos - start <= 7) {
      let sum = 0;
      for (let at = this.pos - 1; at >= start; at--) sum = sum * 128 + ((this.bytesRead[at] ?? 0) & 127);
      return sum;
    }
    const groups = this.bytesRead.subarray(start, this.pos);
    if (groups.length > 10) throw new RangeError("The number has over 64 bits.");
    const bits = groups.reduceRight((sum, group) => (sum << 7n) | BigInt(group & 127), 0n);
    return String(BigInt.asIntN(64, bits));
  }
}

const text = (name: string): Field => ({ name, wire: SIZED, read: (reader) => reader.string() });
const id = (name: string): Field => ({ name, wire: SIZED, read: (reader) => reader.encoded("hex") });
const time = (name: string): Field => ({ name, wire: FIXED_64, read: (reader) => reader.nanoseconds() });
const integer = (name: string): Field => ({ name, wire: VARINT, read: (reader) => reader.integer() });
const one = (name: string, message: Message): Field => ({
  name,
  wire: SIZED,
  read: (reader) => reader.nested(message),
});
const many = (name: string, message: Message): Field => ({ ...one(name, message), repeats: true });

const ANY_VALUE: Message = {
  1: text("stringValue"),
  2: { name: "boolValue", wire: VARINT, read: (reader) => reader.bool() },
  3: integer("intValue"),
  4: { name: "doubleValue", wire: FIXED_64, read: (reader) => reader.double() },
  7: { name: "bytesValue", wire: SIZED, read: (reader) => reader.encoded("base64") },
};
const KEY_VALUE: Message = {
  1: { name: "key", wire: SIZED, read: (reader) => reader.key() },
  2: one("value", ANY_VALUE),
};
ANY_VALUE[5] = one("arrayValue", { 1: many("values", ANY_VALUE) });
ANY_VALUE[6] = one("kvlistValue", { 1: many("values", KEY_VALUE) });

const ATTRIBUTES = many("attributes", KEY_VALUE);
const RESOURCE = one("resource", { 1: ATTRIBUTES });
const SCOPE = one("scope", { 1: text("name"), 2: text("version") });

const SPAN: Message = {
  1: id("traceId"),
  2: id("spanId"),
  4: id("parentSpanId"),
  5: text("name"),
  7: time("startTimeUnixNano"),
  8: time("endTimeUnixNano"),
  9: ATTRIBUTES,
  11: many("events", { 1: time("timeUnixNano"), 2: text("name"), 3: ATTRIBUTES }),
  15: one("status", { 2: text("message"), 3: integer("code") }),
};

const LOG_RECORD: Message = {
  1: time("timeUnixNano"),
  5: one("body", ANY_VALUE),
  6: ATTRIBUTES,
  9: id("traceId"),
  10: id("spanId"),
  11: time("observedTimeUnixNano"),
  12: text("eventName"),
};

const EXPORTS: Record<Signal, Message> = {
  traces: { 1: many("resourceSpans", { 1: RESOURCE, 2: many("scopeSpans", { 1: SCOPE, 2: many("spans", SPAN) }) }) },
  logs: {
    1: many("resourceLogs", { 1: RESOURCE, 2: many("scopeLogs", { 1: SCOPE, 2: many("logRecords", LOG_RECORD) }) }),
  },
};

/** An export in the same shape as its JSON, or undefined if it has too many values. Throws where the bytes are no export. */
export function decodeExport(signal: Signal, bytes: Buffer): JsonObject | undefined {
  try {
    return new ExportReader(bytes).fields(EXPORTS[signal]);
  } catch (error) {
    if (error instanceof TooManyFields) return undefined;
    throw error;
  }
}

const { root: answers } = protobuf.parse(`
  syntax = "proto3";
  message Response { PartialSuccess partial_success = 1; }
  message PartialSuccess { int64 rejected = 1; string error_message = 2; }
  message Status { string message = 2; }
`);

export function encodeAnswer(type: "Response" | "Status", message: JsonObject): Uint8Array {
  const codec = answers.lookupType(type);
  return codec.encode(codec.fromObject(message)).finish();
}
