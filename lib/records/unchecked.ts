// For values that no schema has checked yet. The client package bundles this file, so it must not lead to zod.
import type { Draft, Field } from "./fields";
import { codePoints } from "./reply-text";

export const LONGEST_NAME = 256;
export const EARLIEST_TS = Date.UTC(2020, 0, 1);

const DECIMAL = /^\s*[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?\s*$/i;

export function isAbsent(value: unknown): boolean {
  return value === undefined || value === null || value === "";
}

export function toNumber(value: unknown): unknown {
  return typeof value === "string" && DECIMAL.test(value) ? Number(value) : value;
}

export function fitsName(text: string): boolean {
  return text.length <= LONGEST_NAME || (text.length <= 2 * LONGEST_NAME && codePoints(text) <= LONGEST_NAME);
}

/** Gives `draft` each field that it lacks and `other` has. */
export function fillFrom(draft: Draft, other: Draft | undefined): Draft {
  for (const key in other) {
    const value = other[key as Field];
    if (!isAbsent(value) && isAbsent(draft[key as Field])) draft[key as Field] = value;
  }
  return draft;
}
