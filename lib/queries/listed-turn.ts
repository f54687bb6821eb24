import type { OwnPrice } from "@/lib/pricing/own-price";
import { findRateRow, type RateRow, rateTable } from "@/lib/pricing/rate-table";
import type { Rates } from "@/lib/pricing/rates";
import { SHOWN_FIELDS, type ShownField } from "@/lib/records/field-table";
import type { Turn } from "@/lib/records/types";
import { aliased, columns, EPOCH_MS, type Sql, sql } from "@/lib/store/sql";
import { iso } from "@/lib/time/units";
import { DOLLARS, IS_PARTIAL, IS_REJECTED, IS_REPORTED, IS_UNPRICED, tidy } from "./priced";

/** The fields that are listed as they are stored. The cost is worked out. */
export const LISTED_FIELDS = SHOWN_FIELDS.filter((field) => field !== "cost_usd");

export const COST_SOURCES = ["reported", "rejected", "own_price", "catalogue"] as const;

type Stored = {
  [Field in ShownField]: undefined extends Turn[Field] ? NonNullable<Turn[Field]> | null : Turn[Field];
};

export interface ListedTurn extends Omit<Stored, "ts" | "tags" | "extra_usage"> {
  ts: string;
  tags: Record<string, string>;
  extra_usage: Record<string, number>;
  cost_source: (typeof COST_SOURCES)[number] | null;
  /** The cost leaves out something that was billable. */
  cost_partial: boolean;
  /** The model's rates for this turn, whether or not they were needed. */
  price: (Rates & { catalogue_name: string | null }) | null;
}

export type ListedRow = Omit<ListedTurn, "ts" | "price"> & { ts: number; size: number };

/** The select list over priced rows. */
export const LISTED_COLUMNS: Sql = sql`${EPOCH_MS} AS ts, ${columns(LISTED_FIELDS.slice(1))}, size, ${aliased({
  cost_usd: sql`if(${IS_UNPRICED}, NULL, ${DOLLARS})`,
  cost_source: sql`multiIf(${IS_UNPRICED}, NULL, ${IS_REPORTED}, 'reported', ${IS_REJECTED}, 'rejected',
    is_own, 'own_price', 'catalogue')`,
  cost_partial: sql`toBool(${IS_PARTIAL})`,
})}`;

/** A turn's rates, on its own tier. */
export function rateTableFor(
  { provider, model, service_tier }: Pick<ListedTurn, "provider" | "model" | "service_tier">,
  prices: readonly OwnPrice[],
): RateRow[] {
  return rateTable({ provider: provider ?? "", model: model ?? "" }, prices, service_tier || undefined);
}

/** Completes rows into listed turns, looking up the rates of each model and tier once. */
export function makeTurnLister(prices: readonly OwnPrice[]): (row: ListedRow) => ListedTurn {
  const tables = new Map<string, RateRow[]>();
  return ({ size, ...row }) => {
    const key = JSON.stringify([row.provider, row.model, row.service_tier]);
    const table = tables.get(key) ?? rateTableFor(row, prices);
    tables.set(key, table);
    const { rates, catalogue } = findRateRow(table, row.ts, size);
    const fields: Record<string, unknown> = row;
    for (const field of LISTED_FIELDS) if (fields[field] === "") fields[field] = null;
    return Object.assign(row, {
      ts: iso(row.ts),
      cost_usd: row.cost_usd === null || row.cost_source === "reported" ? row.cost_usd : tidy(row.cost_usd),
      price: rates && { ...rates, catalogue_name: catalogue },
    });
  };
}
