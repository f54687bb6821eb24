import { PRICED_WITHIN_WHOLE } from "@/lib/pricing/rates";
import { BASIS, PRICE_KEYS, PRICE_MEASURES } from "@/lib/store/rollups/turn-facts";
import { EPOCH_MS, type Sql, sql } from "@/lib/store/sql";
import { DAY, type Span } from "@/lib/time/units";
import type { Dataset } from "./dataset";
import { ratesIn } from "./rate-rows";

/** With `day`, the columns that `priced` needs. */
export const PRICED_BY = ["provider", "model", ...Object.keys(PRICE_KEYS)];
export const PRICED_SUMS = Object.keys(PRICE_MEASURES);

export function dayOf(time: Sql): Sql {
  return sql`intDiv(${time}, ${DAY})`;
}

/** The same columns for one stored turn, but for its provider and model. */
export const PRICE_COLUMNS: Readonly<Record<string, Sql>> = {
  ...PRICE_KEYS,
  ...Object.fromEntries(Object.entries(PRICE_MEASURES).map(([name, { of }]) => [name, of])),
  day: dayOf(EPOCH_MS),
};

/**
 * Joins rows, each one turn or a sum of like turns, to their rates. Every stored model has rate rows, if only
 * to say that it has no price; a model first seen after the snapshot is left for the next read.
 */
export function priced(data: Dataset, span: Span, rows: Sql): Sql {
  return sql`${rows} AS priced_rows JOIN ${ratesIn(data, span)} AS rates
    ON provider = rate_provider AND model = rate_model AND tier = rate_tier
      AND day >= first_day AND day < end_day AND time_of_day >= first_time AND time_of_day < end_time
      AND size >= first_size AND size < end_size`;
}

export const IS_REPORTED = sql`(basis = ${BASIS.reported})`;
export const IS_REJECTED = sql`(basis = ${BASIS.rejected})`;
export const LACKS_COUNTS = sql`(basis = ${BASIS.noCounts})`;
const NEEDS_RATES = sql`(basis >= ${BASIS.bothCounts})`;

/** Some count that it gives has a rate. */
const MEETS_RATE = sql`((has_price AND basis != ${BASIS.noCounts}) OR hasAny(extra_rated, extra_names))`;

export const IS_UNPRICED = sql`(${NEEDS_RATES} AND NOT ${MEETS_RATE})`;

/** Its cost was worked out from rates, and leaves out something that was billable. */
export const IS_PARTIAL = sql`(${NEEDS_RATES} AND ${MEETS_RATE} AND (basis >= partial_from
  OR (has_hour_writes AND lacks_hour_rate)
  OR arrayExists(name -> name NOT IN ${PRICED_WITHIN_WHOLE} AND NOT has(extra_rated, name), extra_names)))`;

/** It ran on a cheaper tier whose rates are not known, so its cost is that of the standard tier. */
export const IS_UNDISCOUNTED = sql`(${NEEDS_RATES} AND lacks_discount AND ${MEETS_RATE})`;

/** Its model has a price, or it gives its own cost. */
export const IS_PRICEABLE = sql`(has_price OR ${IS_REPORTED} OR hasAny(extra_rated, extra_names))`;

/** Only such turns make up a cost per turn. A model with no price is left out whole, with the requests it rejected for $0. */
export const IS_PRICED = sql`(${IS_PRICEABLE} AND NOT ${IS_UNPRICED})`;

/** It makes a cost per turn a lower bound. An unpriced retry does, since the turn that it repeats is still counted. */
export const LOWERS_COST_PER_TURN = sql`(${IS_PARTIAL} OR (retry AND ${IS_UNPRICED}))`;

/** `itemise` as a sum over columns. A surcharge is what one of a count adds, in dollars, beyond the rate of its whole. */
const AT_RATES = sql`((input_sum - cache_read_sum - cache_write_sum) * input_rate + cache_read_sum * cache_read_rate
    + cache_write_sum * cache_write_rate + output_sum * output_rate) / 1e6
  + hour_write_sum * hour_write_surcharge + reasoning_sum * reasoning_surcharge
  + turns * request_fee * (basis != ${BASIS.noCounts})
  + arraySum((name, amount) -> amount * extra_surcharges[indexOf(extra_rated, name)], extra_names, extra_sums)`;

/** The one place where rates meet counts. It is 0 for unpriced rows, which callers must count apart. */
export const DOLLARS = sql`if(${NEEDS_RATES}, ${AT_RATES}, reported_usd)`;

export interface Spend {
  turns: number;
  /** 0 with no turns, and null when none is priced. */
  cost_usd: number | null;
  unpriced_turns: number;
  partial_turns: number;
}

/** Drops the noise that summing floats in a varying order leaves in the last digits. */
export function tidy(amount: number): number {
  return amount === 0 ? 0 : Number(amount.toPrecision(13));
}

export function spendOf(turns: number, dollars: number, unpriced: number, partial: number): Spend {
  const cost_usd = turns > 0 && unpriced === turns ? null : tidy(dollars);
  return { turns, cost_usd, unpriced_turns: unpriced, partial_turns: partial };
}
