import { z } from "zod";
import { codePoints } from "./reply-text";
import { matcherOf } from "./spelling";
import { BILLINGS } from "./types";

export const LARGEST_COUNT = 2 ** 31 - 1;
export const LONGEST_NAME = 256;
const LARGEST_AMOUNT = 1e12;

const DECIMAL = /^\s*[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?\s*$/i;

/** A value as an error message quotes it. */
export function describeValue(value: unknown): string {
  if (Array.isArray(value)) return "a list";
  if (typeof value === "object" && value !== null) return "an object";
  if (typeof value !== "string") return String(value);
  return value.length > 40 ? `text of ${value.length} characters` : JSON.stringify(value);
}

function expected(what: string): { error: (issue: { input?: unknown }) => string } {
  return { error: ({ input }) => `expected ${what}, got ${describeValue(input)}` };
}

export function toNumber(value: unknown): unknown {
  return typeof value === "string" && DECIMAL.test(value) ? Number(value) : value;
}

export function fitsName(text: string): boolean {
  return text.length <= LONGEST_NAME || (text.length <= 2 * LONGEST_NAME && codePoints(text) <= LONGEST_NAME);
}

const inRange = expected(`a whole number from 0 to ${LARGEST_COUNT}`);
const wholeNumber = z.int(expected("a whole number")).min(0, inRange).max(LARGEST_COUNT, inRange);

export const count = z.preprocess(toNumber, wholeNumber);

export const countOrList = z.preprocess(
  (value) => (Array.isArray(value) ? value.length : toNumber(value)),
  wholeNumber,
);

/** A negative cap is how several servers spell "no cap". */
export const cap = z.preprocess((value) => {
  const number = toNumber(value);
  return typeof number === "number" && number < 0 ? undefined : number;
}, wholeNumber.optional());

export const milliseconds = z.preprocess((value) => {
  const number = toNumber(value);
  return typeof number === "number" ? Math.round(number) : number;
}, wholeNumber);

const amountRange = expected(`a number from 0 to ${LARGEST_AMOUNT}`);
export const amount = z.preprocess(
  toNumber,
  z.number(expected("a number")).min(0, amountRange).max(LARGEST_AMOUNT, amountRange),
);

/** Parsing rounds a number past 2^53, which would make two ids one, so those must come as text. */
export const name = z.preprocess(
  (value) => (typeof value === "number" && Math.abs(value) <= Number.MAX_SAFE_INTEGER ? String(value) : value),
  z
    .string({
      error: ({ input }) =>
        typeof input === "number"
          ? "this number is too long to read exactly: put it in quotes"
          : `expected text, got ${describeValue(input)}`,
    })
    .refine(fitsName, expected(`at most ${LONGEST_NAME} characters`)),
);

export const billingOf = matcherOf(BILLINGS);

export const billing = z.preprocess(
  (value) => (typeof value === "string" ? (billingOf(value) ?? value) : value),
  z.enum(BILLINGS, expected("paid, free or refunded")),
);
