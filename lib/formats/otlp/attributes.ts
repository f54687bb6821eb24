import { isUtf8 } from "node:buffer";
import { type Draft, draftOf } from "@/lib/records/fields";
import type { JsonObject } from "@/lib/records/types";
import { fillFrom, isAbsent } from "@/lib/records/unchecked";
import { objectOf, objectsOf, textOf, unquoted } from "../json";

const DEEPEST = 16;

/** JSON may write a 64-bit number as text. Past 2^53 it has to stay so. */
function readInteger(value: unknown): unknown {
  const number = typeof value === "string" && value !== "" ? Number(value) : value;
  return Number.isSafeInteger(number) ? number : value;
}

/** NaN is how some SDKs say that a count is unknown, and their JSON has null for it. */
function readDouble(value: unknown): unknown {
  const number = typeof value === "string" ? Number(value) : value;
  return Number.isFinite(number) ? number : undefined;
}

function readBytes(base64: string): string {
  const bytes = Buffer.from(base64, "base64");
  return bytes.toString(isUtf8(bytes) ? "utf8" : "hex");
}

/** One plain value for each of the ways in which protobuf and JSON can write it. */
function plainOf(any: JsonObject, depth: number): unknown {
  const plain = any.stringValue ?? any.boolValue;
  if (plain !== undefined && plain !== null) return plain;
  if (!isAbsent(any.intValue)) return readInteger(any.intValue);
  if (!isAbsent(any.doubleValue)) return readDouble(any.doubleValue);
  if (typeof any.bytesValue === "string") return readBytes(any.bytesValue);
  if (depth > DEEPEST) return undefined;
  if (any.arrayValue) return objectsOf(objectOf(any.arrayValue).values).map((item) => plainOf(item, depth + 1));
  return any.kvlistValue ? attributesOf(objectOf(any.kvlistValue).values ?? [], depth + 1) : undefined;
}

export function anyValueOf(any: unknown): unknown {
  return plainOf(objectOf(any), 0);
}

/** OTLP's list of typed pairs as a plain object, which is how the SDKs hold them already. */
export function attributesOf(pairs: unknown, depth = 0): JsonObject {
  if (!Array.isArray(pairs)) return objectOf(pairs);
  return Object.fromEntries(
    pairs.filter((pair) => textOf(pair?.key)).map(({ key, value }) => [key, plainOf(objectOf(value), depth)]),
  );
}

/** A trace or span id in lower-case hex. The specification says hex, but many exports have base64. */
export function hexId(id: unknown): string | undefined {
  if (typeof id !== "string") return undefined;
  if (/^0*[1-9a-f][\da-f]*$/.test(id)) return id;
  const isHex = /^(?:0x)?[\da-f]*$/i.test(id);
  const hex = isHex ? id.replace(/^0x/, "").toLowerCase() : Buffer.from(id, "base64").toString("hex");
  return /^0*$/.test(hex) ? undefined : hex;
}

const OWN = /^(?:ai\.telemetry\.metadata\.)?turnlog\.(?:tags?\.(.+)|(.+))$/;

/** The native fields that are set outright, as `turnlog.FIELD` or `turnlog.tag.NAME`. */
export function ownFieldsOf(attributes: JsonObject): Draft | undefined {
  const fields: [string, unknown][] = [];
  const tags: [string, unknown][] = [];
  for (const key in attributes) {
    if (!key.includes("turnlog.")) continue;
    const [, tag, field] = OWN.exec(key) ?? [];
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

/** The value under the first of `names` that has one. */
export function findFirst(attributes: JsonObject, names: readonly string[]): unknown {
  for (const name of names) {
    const value = attributes[name];
    if (!isAbsent(value)) return value;
  }
  return undefined;
}

/** What a resource says about each of its spans and log records. */
export function readResource(resource: unknown): Draft {
  const attributes = attributesOf(objectOf(resource).attributes);
  return fillFrom(ownFieldsOf(attributes) ?? {}, {
    service: attributes["service.name"] ?? attributes["k8s.deployment.name"] ?? attributes["k8s.container.name"],
    instance: attributes["k8s.pod.name"] ?? attributes["service.instance.id"] ?? attributes["host.name"],
    version: attributes["service.version"],
    env: attributes["deployment.environment.name"] ?? attributes["deployment.environment"],
  });
}
