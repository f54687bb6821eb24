import { TOTALS } from "@/lib/store/rollups/definitions";
import { merged } from "@/lib/store/rollups/rollup";
import { rowsOf } from "@/lib/store/rollups/rows";
import { aliased, identifier, sql } from "@/lib/store/sql";
import { type Breakdown, groupsAnd, type Split, type Sums, sumCells } from "./breakdown";
import type { Dataset, Selection } from "./dataset";
import { DOLLARS, dayOf, IS_PRICED, IS_REJECTED, LOWERS_COST_PER_TURN, PRICED_BY, PRICED_SUMS, priced } from "./priced";

const TOKENS = {
  input: sql`input_sum - cache_read_sum - cache_write_sum`,
  cache_read: sql`cache_read_sum`,
  cache_write: sql`cache_write_sum`,
  output: sql`output_sum`,
};
const RATES = {
  input: sql`input_rate`,
  cache_read: sql`cache_read_rate`,
  cache_write: sql`cache_write_rate`,
  output: sql`output_rate`,
};
type Kind = keyof typeof TOKENS;
const KINDS = Object.keys(TOKENS) as Kind[];

/**
 * The free turns that have a cost. All but `retry_dollars` is of first attempts: `counted` of them give token counts,
 * `KIND_tokens` sums those, and `KIND_listed` is what the `KIND_rated` tokens that have a rate cost at it.
 * `understated` counts the turns that make the cost per turn a lower bound.
 */
export type FreeUsage = Sums<
  "firsts" | "first_dollars" | "retry_dollars" | "counted" | "understated" | `${Kind}_${"tokens" | "rated" | "listed"}`
>;

const IS_FIRST = sql`NOT retry AND ${IS_PRICED}`;

/** A rejected request used none of the tokens that it names. */
const IS_RUN_FIRST = sql`${IS_FIRST} AND NOT ${IS_REJECTED}`;

/** The columns of `TOTALS` that `USAGE_SUMS` adds up. */
export const USAGE_COLUMNS = ["with_input_tokens", "with_output_tokens", ...PRICED_SUMS];

export const USAGE_SUMS = {
  firsts: sql`sumIf(turns, ${IS_FIRST})`,
  understated: sql`sumIf(turns, ${LOWERS_COST_PER_TURN})`,
  first_dollars: sql`sumIf(${DOLLARS}, NOT retry)`,
  retry_dollars: sql`sumIf(${DOLLARS}, retry)`,
  counted: sql`sumIf(if(${IS_REJECTED}, turns, greatest(with_input_tokens, with_output_tokens)), ${IS_FIRST})`,
  ...Object.fromEntries(
    KINDS.flatMap((kind) => [
      [`${kind}_tokens`, sql`sumIf(${TOKENS[kind]}, ${IS_RUN_FIRST})`],
      [`${kind}_rated`, sql`sumIf(${TOKENS[kind]}, ${IS_RUN_FIRST} AND has_price)`],
      [`${kind}_listed`, sql`sumIf((${TOKENS[kind]}) * ${RATES[kind]}, ${IS_RUN_FIRST})`],
    ]),
  ),
};

export async function freeUsage(
  data: Dataset,
  selection: Selection,
  split: Pick<Split, "groupBy" | "limit">,
): Promise<Breakdown<FreeUsage>> {
  const billing = (selection.filters.billing ?? ["free"]).filter((value) => value === "free");
  const scope = { ...selection, filters: { ...selection.filters, billing } };
  const keys = groupsAnd(split, "retry", ...PRICED_BY);
  const alike = sql`(
    SELECT ${keys}, ${dayOf(sql`at`)} AS day, ${aliased(merged(TOTALS, USAGE_COLUMNS))}
    FROM ${rowsOf(data, TOTALS, scope, ["retry", ...PRICED_BY, ...USAGE_COLUMNS], split)} GROUP BY ${keys}, day)`;
  const cells = sql`(
    SELECT ${groupsAnd(split, "retry")}, toInt64(0) AS bucket, sumIf(turns, ${IS_PRICED}) AS turns, ${aliased(USAGE_SUMS)}
    FROM ${priced(data, selection, alike)} GROUP BY ${groupsAnd(split, "retry")}
    HAVING firsts + retry_dollars + understated > 0)`;
  const measures = Object.fromEntries(Object.keys(USAGE_SUMS).map((name) => [name, identifier(name)]));
  return (await sumCells(data, cells, measures, split)).present((sums) => sums as FreeUsage);
}

export function perFreeTurn({ first_dollars, retry_dollars, firsts }: FreeUsage): number {
  return (first_dollars + retry_dollars) / firsts;
}

/** Dollars per free turn. The three parts add up to `after - before`. */
export interface FreeCostSplit {
  before: number;
  after: number;
  retries: number;
  /** Both are null where token counts are missing, since the two cannot then be told apart. */
  tokens: number | null;
  price: number | null;
}

/**
 * Why the cost per free turn changed, or undefined if either side has no priced free turn. Tokens are valued at the
 * earlier rates, kind by kind, so that longer replies show as tokens although output is dearer than input.
 */
export function splitFreeCost(before: FreeUsage, after: FreeUsage): FreeCostSplit | undefined {
  if (before.firsts === 0 || after.firsts === 0) return undefined;
  const rated = (kind: Kind): FreeUsage | undefined => [before, after].find((usage) => usage[`${kind}_rated`] > 0);
  const weightOf = (kind: Kind): number => {
    const usage = rated(kind);
    if (usage) return usage[`${kind}_listed`] / usage[`${kind}_rated`];
    return KINDS.some(rated) ? 0 : 1;
  };
  const volume = (usage: FreeUsage): number =>
    KINDS.reduce((total, kind) => total + weightOf(kind) * usage[`${kind}_tokens`], 0) / usage.counted;
  const first = (usage: FreeUsage): number => usage.first_dollars / usage.firsts;
  const retry = (usage: FreeUsage): number => usage.retry_dollars / usage.firsts;

  const growth = volume(after) / volume(before);
  const tokens = Number.isFinite(growth) ? first(before) * (growth - 1) : null;
  const [was, is] = [perFreeTurn(before), perFreeTurn(after)];
  // What is left of a subtraction of equal floats is noise, and must not read as a change.
  const clean = (part: number): number => (Math.abs(part) < 1e-9 * Math.max(was, is) ? 0 : part);
  return {
    before: was,
    after: is,
    retries: clean(retry(after) - retry(before)),
    tokens: tokens === null ? null : clean(tokens),
    price: tokens === null ? null : clean(first(after) - first(before) - tokens),
  };
}
