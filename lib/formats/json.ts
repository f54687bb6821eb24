import { isJsonObject, type JsonObject } from "@/lib/records/types";
import { EARLIEST_TS, toNumber } from "@/lib/records/unchecked";
import { parseTimestamp } from "@/lib/time/timestamp";
import { hasTooManyValues } from "./json-scan";

// Foreign JSON can have any shape. These read it as the shape expected, or as nothing.

const NOTHING: JsonObject = Object.freeze({});

export function objectOf(value: unknown): JsonObject {
  return isJsonObject(value) ? value : NOTHING;
}

export function objectsOf(value: unknown): JsonObject[] {
  return Array.isArray(value) ? value.filter(isJsonObject) : [];
}

export function textOf(value: unknown): string | undefined {
  return typeof value === "string" && value !== "" ? value : undefined;
}

/** A count that is there but is no number becomes NaN, which rejects its record rather than passing for absent. */
export function countOf(value: unknown): number | undefined {
  if (value === undefined || value === null || value === "") return undefined;
  const number = toNumber(value);
  return typeof number === "number" ? number : Number.NaN;
}

/** A whole with the parts that its sender counts apart. Parts alone do not make a whole known. */
export function plus(whole: unknown, ...parts: unknown[]): number | undefined {
  const base = countOf(whole);
  return base === undefined ? undefined : parts.reduce<number>((sum, part) => sum + (countOf(part) ?? 0), base);
}

/** For values that hold JSON either as it is or inside a string. */
export function unquoted(value: unknown): unknown {
  if (typeof value !== "string" || !/^\s*[{[]/.test(value)) return value;
  if (hasTooManyValues(value)) return undefined;
  try {
    return JSON.parse(value);
  } catch {
    return undefined;
  }
}

/** A time that a provider stamped. Some fill in 0 or 1970, which means that they did not. */
export function stampOf(value: unknown): number | undefined {
  const time = parseTimestamp(value, (wall) => wall);
  return time !== undefined && time >= EARLIEST_TS ? time : undefined;
}

export function millisecondsBetween(start: unknown, end: unknown): number | undefined {
  const duration = (stampOf(end) ?? Number.NaN) - (stampOf(start) ?? Number.NaN);
  return duration >= 0 ? duration : undefined;
}
