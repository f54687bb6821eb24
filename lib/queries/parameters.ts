import { badParameter } from "@/lib/failure";
import { DIMENSIONS, type Dimension, type Filters, isDimension } from "@/lib/records/dimensions";
import { OUTCOMES } from "@/lib/records/outcome";
import { normalPurpose } from "@/lib/records/purpose";
import { fold, matcherOf } from "@/lib/records/spelling";
import { billingOf, describeValue } from "@/lib/records/values";
import type { Interval } from "@/lib/time/buckets";
import { parseTimestamp } from "@/lib/time/timestamp";
import { DAY, MINUTE, NO_END, parseDuration } from "@/lib/time/units";
import { fromWallClock, zoneParameter } from "@/lib/time/zones";
import type { Selection } from "./dataset";

const DEFAULT_LIMIT = 100;
export const HIGHEST_LIMIT = 10_000;
const MOST_GROUPINGS = 8;

const SHARED: readonly string[] = ["from", "to", "tz", "group_by", "interval", "limit"];

/** The parameters that every read and every page takes. */
export interface ReadParameters {
  now: number;
  selection: Selection;
  groupBy: Dimension[];
  interval: Interval | undefined;
  tz: string;
  limit: number;
}

export function expectation(name: string, what: string, got: string): Error {
  return badParameter(name, `expected ${what}, got ${describeValue(got)}`);
}

export function listUnknownParameters(query: URLSearchParams, alsoKnown: readonly string[]): string[] {
  return [...new Set(query.keys())].filter(
    (name) => !isDimension(name) && !SHARED.includes(name) && !alsoKnown.includes(name),
  );
}

/** The one parser of ranges and filters. An unknown name is an error, since a mistyped filter would widen the answer. */
export function readParameters(query: URLSearchParams, alsoKnown: readonly string[] = []): ReadParameters {
  const [unknown] = listUnknownParameters(query, alsoKnown);
  if (unknown !== undefined) {
    throw badParameter(
      unknown.slice(0, 60),
      `unknown parameter; the filters are ${DIMENSIONS.join(", ")} and tag.NAME`,
    );
  }
  const now = Date.now();
  const tz = zoneParameter(single(query, "tz") ?? "UTC");
  const to = timeParameter(query, "to", now, tz);
  const from = timeParameter(query, "from", now, tz) ?? Math.max(0, (to ?? now) - DAY);
  if (to !== undefined && from > to) throw badParameter("from", "is later than to");
  return {
    now,
    tz,
    selection: { from, to: to ?? NO_END, filters: filtersOf(query) },
    groupBy: groupByOf(query),
    interval: intervalOf(query),
    limit: wholeNumber(query, "limit", 1, HIGHEST_LIMIT) ?? DEFAULT_LIMIT,
  };
}

export function single(query: URLSearchParams, name: string): string | undefined {
  const values = query.getAll(name);
  if (values.length > 1) throw badParameter(name, "may be given only once");
  return values[0] || undefined;
}

export function oneOf<const Choice extends string>(
  query: URLSearchParams,
  name: string,
  choices: readonly Choice[],
): Choice | undefined {
  const text = single(query, name);
  const choice = choices.find((known) => known === text);
  if (text === undefined || choice) return choice;
  throw expectation(name, `one of ${choices.join(", ")}`, text);
}

export function wholeNumber(query: URLSearchParams, name: string, least: number, most: number): number | undefined {
  const text = single(query, name);
  if (text === undefined) return undefined;
  if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
  throw expectation(name, `a whole number from ${least} to ${most}`, text);
}

function timeParameter(query: URLSearchParams, name: string, now: number, tz: string): number | undefined {
  const text = single(query, name);
  return text === undefined ? undefined : parseTime(name, text, now, tz);
}

export function parseTime(name: string, text: string, now: number, tz: string): number {
  const ago = text === "now" ? 0 : text.startsWith("now-") ? parseDuration(text.slice(4)) : undefined;
  const time = ago === undefined ? parseTimestamp(text, (wall) => fromWallClock(wall, tz)) : now - ago;
  if (time === undefined) throw expectation(name, "ISO 8601 (with + written as %2B), an epoch time or now-24h", text);
  return Math.min(Math.max(time, 0), NO_END);
}

const outcomeOf = matcherOf(OUTCOMES);

export function filterValue(dimension: Dimension, value: string): string {
  if (value === "") return value;
  if (dimension === "purpose") return normalPurpose(value);
  if (dimension === "billing") {
    const billing = fold(value) === "unlabelled" ? "" : billingOf(value);
    if (billing === null) throw expectation(dimension, "paid, free, refunded or unlabelled", value);
    return billing;
  }
  if (dimension !== "outcome") return value;
  const outcome = outcomeOf(value);
  if (outcome === null) throw expectation(dimension, `one of ${OUTCOMES.join(", ")}`, value);
  return outcome;
}

function filtersOf(query: URLSearchParams): Filters {
  const dimensions = [...new Set(query.keys())].filter(isDimension);
  return Object.fromEntries(
    dimensions.map((name) => [name, query.getAll(name).map((value) => filterValue(name, value))]),
  );
}

export function dimensionParameter(name: string, value: string): Dimension {
  if (isDimension(value)) return value;
  throw expectation(name, `${DIMENSIONS.join(", ")} or tag.NAME`, value);
}

function groupByOf(query: URLSearchParams): Dimension[] {
  const names = (single(query, "group_by") ?? "model").split(",").map((name) => name.trim());
  if (names.length > MOST_GROUPINGS) throw badParameter("group_by", `takes at most ${MOST_GROUPINGS} names`);
  return [...new Set(names)].map((name) => dimensionParameter("group_by", name));
}

function intervalOf(query: URLSearchParams): Interval | undefined {
  const text = single(query, "interval");
  if (text === undefined || text === "1mo") return text;
  const interval = parseDuration(text);
  if (interval && interval % (interval > DAY ? DAY : MINUTE) === 0 && interval <= 366 * DAY) return interval;
  throw expectation(
    "interval",
    "whole minutes or hours up to a day, whole days up to 366d, or a month, such as 15m, 1h, 1d or 1mo",
    text,
  );
}
