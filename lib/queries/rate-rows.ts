import { ascending, type ModelRef } from "@/lib/pricing/catalogue";
import { lacksDiscount, lacksHourRate, lacksPremium } from "@/lib/pricing/gaps";
import { type RateRow, rateTable } from "@/lib/pricing/rate-table";
import { HOUR_WRITES, REASONING, REQUESTS, ratesFromUnits, surcharge } from "@/lib/pricing/rates";
import { SERVICE_TIERS, type ServiceTier } from "@/lib/records/types";
import { BASIS } from "@/lib/store/rollups/turn-facts";
import { overlaps } from "@/lib/store/span-tree";
import { type Sql, sql } from "@/lib/store/sql";
import { DAY, type Span } from "@/lib/time/units";
import type { Dataset } from "./dataset";

const RATE_COLUMNS = `rate_provider String, rate_model String, rate_tier String, first_day Int64, end_day Int64,
  first_time UInt32, end_time UInt32, first_size UInt64, end_size UInt64, has_price Bool, is_own Bool,
  partial_from UInt8, lacks_hour_rate Bool, lacks_discount Bool,
  input_rate Float64, output_rate Float64, cache_read_rate Float64, cache_write_rate Float64,
  hour_write_surcharge Float64, reasoning_surcharge Float64, request_fee Float64,
  extra_rated Array(String), extra_surcharges Array(Float64)`;

export function modelsIn(data: Dataset, span: Span): ModelRef[] {
  const refs = data.days.filter((day) => overlaps(day, span)).flatMap((day) => day.models);
  return [...new Map(refs.map((ref) => [`${ref.provider.length}:${ref.provider}${ref.model}`, ref])).values()];
}

/** The first `BASIS` on which a cost at these rates is a lower bound. A count that costs nothing is not missed. */
function partialFrom(row: RateRow): number {
  if (lacksPremium(row) || row.hasMinimum) return BASIS.bothCounts;
  if (row.rates?.output) return BASIS.inputOnly;
  return row.rates?.input ? BASIS.outputOnly : BASIS.noCounts + 1;
}

const NO_RATES = ratesFromUnits({});

/** The columns from `first_day` on. */
function describeRow(row: RateRow): unknown[] {
  const { days, timeOfDay, size } = row;
  const rates = row.rates ?? NO_RATES;
  const extras = Object.keys(rates.extra_usage).filter((unit) => unit !== REASONING && unit !== REQUESTS);
  return [
    ...[days.from / DAY, days.to / DAY, timeOfDay.from, timeOfDay.to, size.from, size.to],
    ...[row.byTokens, row.catalogue === null, partialFrom(row), lacksHourRate(row), lacksDiscount(row)].map(Number),
    ...[rates.input, rates.output, rates.cache_read, rates.cache_write],
    ...[HOUR_WRITES, REASONING, REQUESTS].map((unit) => surcharge(unit, rates)),
    extras,
    extras.map((unit) => surcharge(unit, rates)),
  ];
}

/** The catalogue's rows last as long as the process, and every read describes them again. */
const described = new WeakMap<RateRow, string>();

function rateLine({ provider, model }: ModelRef, tier: ServiceTier | undefined, row: RateRow): string {
  const columns = described.get(row) ?? JSON.stringify(describeRow(row)).slice(1, -1);
  described.set(row, columns);
  return `[${JSON.stringify(provider)},${JSON.stringify(model)},"${tier ?? ""}",${columns}]\n`;
}

function listRates(data: Dataset, span: Span): [ModelRef, ServiceTier | undefined, RateRow][] {
  return modelsIn(data, span).flatMap((ref) =>
    [undefined, ...SERVICE_TIERS].flatMap((tier) =>
      rateTable(ref, data.prices, tier)
        .filter((row) => overlaps(row.days, span))
        .map((row): [ModelRef, ServiceTier | undefined, RateRow] => [ref, tier, row]),
    ),
  );
}

/** The last day, up to `day`, on which any rate changed. All days since then can be summed and priced as that one. */
export function lastRateChange(data: Dataset, span: Span, day: Sql): Sql {
  const changes = ascending([0, ...listRates(data, span).map(([, , { days }]) => days.from / DAY)]);
  return sql`toInt64(roundDown(${day}, ${changes}))`;
}

/** A table of the rates of every model that has turns in the span. */
export function ratesIn(data: Dataset, span: Span): Sql {
  const lines = listRates(data, span).map((listed) => rateLine(...listed));
  // The engine refuses to read a format from no data.
  if (lines.length === 0) return sql`null(${RATE_COLUMNS})`;
  return sql`format(JSONCompactEachRow, ${RATE_COLUMNS}, ${lines.join("")})`;
}
