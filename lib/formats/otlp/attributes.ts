import { type Draft, draftOf } from "@/lib/records/fields";
import { isJsonObject, type JsonObject } from "@/lib/records/types";
import { objectOf, objectsOf, unquoted } from "../json";

const DEEPEST = 16;

function plainOf(any: JsonObject, depth: number): unknown {
  const plain = any.stringValue ?? any.intValue ?? any.doubleValue ?? any.boolValue;
  if (plain !== undefined && plain !== null) return wholeOf(plain);
  if (depth > DEEPEST) return undefined;
  if (any.arrayValue) return objectsOf(objectOf(any.arrayValue).values).map((item) => plainOf(item, depth + 1));
  return any.kvlistValue ? attributesOf(objectOf(any.kvlistValue).values, depth + 1) : undefined;
}

/** Decoded protobuf holds a 64-bit number as two halves. Past 2^53 it stays exact as text. */
export function wholeOf(value: unknown): unknown {
  if (!isJsonObject(value) || typeof value.low !== "number" || typeof value.high !== "number") return value;
  const number = value.high * 2 ** 32 + (value.low >>> 0);
  return Number.isSafeInteger(number) || !Number.isInteger(value.high)
    ? number
    : String((BigInt(value.high) << 32n) + BigInt(value.low >>> 0));
}

export function anyValueOf(any: unknown): unknown {
  return plainOf(objectOf(any), 0);
}

/** OTLP's list of typed pairs as a plain object, which is how the SDKs hold them already. */
export function attributesOf(pairs: unknown, depth = 0): JsonObject {
  if (!Array.isArray(pairs)) return objectOf(pairs);
  const attributes: JsonObject = Object.create(null);
  for (const pair of pairs) {
    if (typeof pair?.key === "string") attributes[pair.key] = plainOf(objectOf(pair.value), depth);
  }
  return attributes;
}

/** A trace or span id in lower-case hex. The specification says hex, but many exports have base64. */
export function hexId(id: unknown): string | undefined {
  let hex: string;
  if (id instanceof Uint8Array) hex = Buffer.from(id.buffer, id.byteOffset, id.length).toString("hex");
  else if (typeof id !== "string") return undefined;
  else if (/^(?:0x)?[\da-f]*$/i.test(id)) hex = id.replace(/^0x/, "").toLowerCase();
  else hex = Buffer.from(id, "base64").toString("hex");
  return /^0*$/.test(hex) ? undefined : hex;
}

const OWN = /^(?:ai\.telemetry\.metadata\.)?turnlog\.(?:tags?\.(.+)|(.+))$/;

/** The native fields that are set outright, as `turnlog.FIELD` or `turnlog.tag.NAME`. */
export function ownFieldsOf(attributes: JsonObject): Draft | undefined {
  const fields: [string, unknown][] = [];
  const tags: [string, unknown][] = [];
  for (const key in attributes) {
    const [, tag, field] = (key.includes("turnlog.") && OWN.exec(key)) || [];
    if (tag !== undefined) tags.push([tag, attributes[key]]);
    if (field !== undefined) fields.push([field, attributes[key]]);
  }
  if (fields.length + tags.length === 0) return undefined;
  const draft = draftOf(Object.fromEntries(fields));
  if (draft.tags !== undefined || tags.length > 0) {
    draft.tags = { ...objectOf(unquoted(draft.tags)), ...Object.fromEntries(tags) };
  }
  return draft;
}

/** Baggage copies attributes onto every span, so `turnlog.billing` alone does not make a record of one. */
export function makesRecord(own: Draft | undefined): boolean {
  return (own?.type ?? own?.stop_reason ?? own?.output_tokens) !== undefined;
}
