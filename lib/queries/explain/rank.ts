import { tagNameOf } from "@/lib/records/dimensions";
import { type Field, type FieldCounts, LIMIT_FIELDS, type Tally } from "./value-counts";

const FEWEST_BAD_TURNS = 3;
/** With millions of turns a trivial gap is no accident, yet explains nothing. */
const SMALLEST_GAP = 0.05;
const SMALLEST_RATE_RATIO = 1.5;
/** An upper bound on how often chance alone may put anything in an answer. */
const CHANCE_ALLOWED = 0.05;

/** A tag with more values than this is taken for an id, unless one of them has most of the bad turns. */
const MOST_TAG_VALUES = 50;

/** Among equals, the field that says most about where to look comes first. */
const TIE_ORDER: readonly string[] = [
  ...["route", "model", "tag", "version", "instance", "provider", "purpose", "service", "env"],
  ...LIMIT_FIELDS,
];

export interface Difference {
  field: Field;
  /** Null stands for turns without one. */
  value: string | null;
  share_in_bad: number;
  share_in_rest: number;
  bad_turns: number;
  rest_turns: number;
}

/** The log-likelihood ratio of "turns with this value have their own rate" to "all have one rate". */
function evidenceFor(withValue: Tally, total: Tally): number {
  const logLikelihood = ({ bad, rest }: Tally): number =>
    (bad && bad * Math.log(bad / (bad + rest))) + (rest && rest * Math.log(rest / (bad + rest)));
  return logLikelihood(withValue) + logLikelihood(without(withValue, total)) - logLikelihood(total);
}

function without(part: Tally, total: Tally): Tally {
  return { bad: total.bad - part.bad, rest: total.rest - part.rest };
}

const turnsOf = ({ bad, rest }: Tally): number => bad + rest;
const rateOf = (tally: Tally): number => tally.bad / turnsOf(tally);

function isLarge(withValue: Tally, total: Tally): boolean {
  return (
    withValue.bad >= FEWEST_BAD_TURNS &&
    withValue.bad / total.bad - withValue.rest / total.rest >= SMALLEST_GAP &&
    rateOf(withValue) >= SMALLEST_RATE_RATIO * rateOf(without(withValue, total))
  );
}

/**
 * Chance gives evidence e with odds below exp(-e). The allowed odds are shared out among the fields, and within one by
 * each value's share of the turns, so that a field with thousands of rare values gets no more tries than one with two.
 */
function isBeyondChance(withValue: Tally, total: Tally, fields: number): boolean {
  const allowed = (CHANCE_ALLOWED / fields) * (turnsOf(withValue) / turnsOf(total));
  return evidenceFor(withValue, total) > -Math.log(allowed);
}

function namesOneOfMany({ field, distinct }: FieldCounts, withValue: Tally, total: Tally): boolean {
  if (tagNameOf(field) === undefined || distinct <= MOST_TAG_VALUES) return false;
  return 2 * withValue.bad <= total.bad;
}

function tieRank({ field, value }: Difference): number {
  const isLimit = (LIMIT_FIELDS as readonly string[]).includes(field);
  const place = TIE_ORDER.indexOf(tagNameOf(field) === undefined ? field : "tag");
  return (2 * Number(isLimit) + Number(value === null)) * TIE_ORDER.length + place;
}

function byText(a: string | null, b: string | null): number {
  return a === b ? 0 : (a ?? "") < (b ?? "") ? -1 : 1;
}

/** The values that are far commoner among the bad turns, those that separate the two sides best first. */
export function rankDifferences(fields: readonly FieldCounts[], total: Tally): Difference[] {
  const varying = fields.filter(({ distinct }) => distinct > 1);
  const differences = varying.flatMap((counts) =>
    counts.values
      .filter((tally) => isLarge(tally, total) && isBeyondChance(tally, total, varying.length))
      .filter((tally) => !namesOneOfMany(counts, tally, total))
      .map(({ value, bad, rest }) => ({
        field: counts.field,
        value: value || null,
        share_in_bad: bad / total.bad,
        share_in_rest: rest / total.rest,
        bad_turns: bad,
        rest_turns: rest,
      })),
  );
  const strength = ({ bad_turns: bad, rest_turns: rest }: Difference): number => evidenceFor({ bad, rest }, total);
  return differences.sort(
    (a, b) =>
      strength(b) - strength(a) || tieRank(a) - tieRank(b) || byText(a.field, b.field) || byText(a.value, b.value),
  );
}
