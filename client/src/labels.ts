import type { Draft } from "@/lib/records/fields";
import { BILLINGS, isJsonObject } from "@/lib/records/types";
import { fitsName, isAbsent, LONGEST_NAME, toNumber } from "@/lib/records/unchecked";
import type { Warn } from "@/lib/tap/warnings";
import type { Billing, Compaction, Labels, Marker, Place, Settings } from "../index";

interface Kind {
  expected: string;
  /** The value to send, or undefined if this one will not do. */
  read(value: unknown): unknown;
}

/** The kind of each field of a public type. */
type Kinds<Fields> = Record<keyof Fields, Kind>;

const NAME: Kind = {
  expected: `text of at most ${LONGEST_NAME} characters`,
  read: (value) =>
    /string|number|bigint|boolean/.test(typeof value) && fitsName(String(value)) ? String(value) : undefined,
};

function numberWhere(expected: string, fits: (number: number) => boolean): Kind {
  return { expected, read: (value) => [toNumber(value)].find((number) => typeof number === "number" && fits(number)) };
}

const COUNT = numberWhere("a whole number", (number) => Number.isInteger(number) && number >= 0 && number < 2 ** 31);
const AMOUNT = numberWhere("a number from 0 up", (number) => number >= 0 && number <= 1e12);

const BILLING: Kind = { expected: "paid, free or refunded", read: (value) => BILLINGS.find((word) => word === value) };

const TIME: Kind = {
  expected: "a time",
  read: (value) => (value instanceof Date ? (value.toJSON() ?? undefined) : NAME.read(value)),
};

const TAGS: Kind = { expected: "name-value pairs", read: (value) => (isJsonObject(value) ? value : undefined) };

export const PLACE: Kinds<Place> = {
  service: NAME,
  env: NAME,
  instance: NAME,
  route: NAME,
  version: NAME,
  provider: NAME,
  session: NAME,
};

const ACTION = { user: NAME, request_id: NAME, billing: BILLING, charged: AMOUNT };

export const LABELS: Kinds<Labels> = {
  ...PLACE,
  ...ACTION,
  trace_id: NAME,
  attempt: COUNT,
  purpose: NAME,
  context_window: COUNT,
  declared_window: COUNT,
  tags: TAGS,
};

const SETTINGS: Kinds<Settings> = {
  ...PLACE,
  model: NAME,
  context_window: COUNT,
  max_output_tokens: COUNT,
  compact_at: COUNT,
};

export const RECORDS = {
  startup: SETTINGS,
  config: SETTINGS,
  billing: { ...ACTION, service: NAME, env: NAME, turn_id: NAME, ts: TIME } satisfies Kinds<Billing>,
  compaction: { ...PLACE, model: NAME, tokens_before: COUNT, tokens_after: COUNT } satisfies Kinds<Compaction>,
  marker: { ...PLACE, title: NAME } satisfies Kinds<Marker>,
};

function keepValid(given: object, findKind: (name: string) => Kind | undefined, warn: Warn): Record<string, unknown> {
  const kept = Object.entries(given).flatMap(([name, value]) => {
    if (isAbsent(value)) return [];
    const kind = findKind(name);
    const read = kind?.read(value);
    if (read !== undefined) return [[name, kind === TAGS ? keepValid(value, () => NAME, warn) : read]];
    warn(`${name} was left out: ${kind ? `expected ${kind.expected}` : "there is no such field here"}.`);
    return [];
  });
  return Object.fromEntries(kept);
}

/**
 * Copies the fields that Turnlog will take. One bad value would have it reject the whole record, and an unknown field
 * may hold text that must not leave the process.
 */
export function readFields(given: object | undefined, kinds: Record<string, Kind>, warn: Warn): Draft {
  return keepValid(given ?? {}, (name) => (Object.hasOwn(kinds, name) ? kinds[name] : undefined), warn);
}

export function mergeLabels(outer: Draft, inner: Draft): Draft {
  const tags = outer.tags && inner.tags ? { tags: { ...outer.tags, ...inner.tags } } : undefined;
  return { ...outer, ...inner, ...tags };
}
