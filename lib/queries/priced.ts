import type { ModelRef } from "@/lib/pricing/catalogue";
import { type RateRow, type Rates, rateTable } from "@/lib/pricing/rate-table";
import { BASIS, PRICE_KEYS, PRICE_MEASURES } from "@/lib/store/rollups/turn-facts";
import { overlaps } from "@/lib/store/span-tree";
import { type Sql, sql } from "@/lib/store/sql";
import { DAY, type Span } from "@/lib/time/units";
import type { Dataset } from "./dataset";

/** With `day`, the columns that `priced` needs. */
export const PRICED_BY = ["provider", "model", ...Object.keys(PRICE_KEYS)];
export const PRICED_SUMS = Object.keys(PRICE_MEASURES);

export function dayOf(time: Sql): Sql {
  return sql`intDiv(${time}, ${DAY})`;
}

const RATE_COLUMNS = `rate_provider String, rate_model String, first_day Int64, end_day Int64,
  first_time UInt32, end_time UInt32, first_size UInt64, end_size UInt64, has_price Bool, catalogue_name String,
  input_rate Float64, output_rate Float64, cache_read_rate Float64, cache_write_rate Float64`;

export function modelsIn(data: Dataset, span: Span): ModelRef[] {
  const refs = data.days.filter((day) => overlaps(day, span)).flatMap((day) => day.models);
  return [...new Map(refs.map((ref) => [`${ref.provider.length}:${ref.provider}${ref.model}`, ref])).values()];
}

const NO_RATES: Rates = { input: 0, output: 0, cache_read: 0, cache_write: 0 };

/** One row of `RATE_COLUMNS`. */
function rateLine({ provider, model }: ModelRef, { days, timeOfDay, size, rates, catalogue }: RateRow): string {
  const { input, output, cache_read, cache_write } = rates ?? NO_RATES;
  const when = [days.from / DAY, days.to / DAY, timeOfDay.from, timeOfDay.to, size.from, size.to];
  const price = [rates !== null, catalogue ?? "", input, output, cache_read, cache_write];
  return `${JSON.stringify([provider, model, ...when, ...price])}\n`;
}

function ratesIn(data: Dataset, span: Span): Sql {
  const lines = modelsIn(data, span).flatMap((ref) =>
    rateTable(ref, data.prices)
      .filter((row) => overlaps(row.days, span))
      .map((row) => rateLine(ref, row)),
  );
  // The engine refuses to read a format from no data.
  if (lines.length === 0) return sql`null(${RATE_COLUMNS})`;
  return sql`format(JSONCompactEachRow, ${RATE_COLUMNS}, ${lines.join("")})`;
}

/**
 * Joins rows, each one turn or a sum of like turns, to their rates. Every stored model has rate rows, if only
 * to say that it has no price; a model first seen after the snapshot is left for the next read.
 */
export function priced(data: Dataset, span: Span, rows: Sql): Sql {
  return sql`${rows} AS priced_rows JOIN ${ratesIn(data, span)} AS rates
    ON provider = rate_provider AND model = rate_model
      AND day >= first_day AND day < end_day AND time_of_day >= first_time AND time_of_day < end_time
      AND size >= first_size AND size < end_size`;
}

export const IS_REPORTED = sql`(basis = ${BASIS.reported})`;
export const IS_UNPRICED = sql`(NOT ${IS_REPORTED} AND (NOT has_price OR basis = ${BASIS.noCounts}))`;
export const IS_PARTIAL = sql`(has_price AND basis = ${BASIS.oneCount})`;

/** The one place where rates meet tokens. It is 0 for unpriced rows, which callers must count apart. */
export const DOLLARS = sql`if(${IS_REPORTED}, reported_usd, (
  (input_sum - cache_read_sum - cache_write_sum) * input_rate + cache_read_sum * cache_read_rate
  + cache_write_sum * cache_write_rate + output_sum * output_rate) / 1e6)`;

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
