import { z } from "zod";
import { matcherOf } from "./spelling";
import { BILLINGS, SERVICE_TIERS } from "./types";
import { fitsName, LONGEST_NAME, toNumber } from "./unchecked";

export const LARGEST_COUNT = 2 ** 31 - 1;
const LARGEST_AMOUNT = 1e12;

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

const knownTier = matcherOf([...SERVICE_TIERS, "fast"]);

/** Providers have many words for the standard tier, so anything unknown is that. */
export const serviceTier = z.preprocess((value) => {
  const tier = typeof value === "string" ? knownTier(value) : null;
  return tier === "fast" ? "priority" : (tier ?? undefined);
}, z.enum(SERVICE_TIERS).optional());

const MOST_NAMED_COUNTS = 32;
export const COUNT_NAME = /^[a-z][a-z0-9_]{0,63}$/;

function fromJsonText(value: unknown): unknown {
  try {
    return typeof value === "string" ? JSON.parse(value) : value;
  } catch {
    return value;
  }
}

/** Counts by name. A table holds them as JSON text. Zeros say nothing, and are dropped. */
export const namedCounts = z
  .preprocess(
    fromJsonText,
    z
      .record(z.string().regex(COUNT_NAME), count.nullish(), expected('counts by name, such as {"web_searches": 2}'))
      .refine((counts) => Object.keys(counts).length <= MOST_NAMED_COUNTS, `has over ${MOST_NAMED_COUNTS} counts`),
  )
  .transform((counts) => {
    const kept = Object.entries(counts).filter((entry): entry is [string, number] => Boolean(entry[1]));
    return kept.length > 0 ? Object.fromEntries(kept) : undefined;
  });
