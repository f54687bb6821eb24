import type { Rates } from "@/lib/pricing/rate-table";
import { SHOWN_FIELDS, type ShownField } from "@/lib/records/field-table";
import type { Turn } from "@/lib/records/types";
import { aliased, columns, EPOCH_MS, type Sql, sql } from "@/lib/store/sql";
import { iso } from "@/lib/time/units";
import { DOLLARS, IS_PARTIAL, IS_REPORTED, IS_UNPRICED, tidy } from "./priced";

/** The fields that are listed as they are stored. The cost is worked out. */
export const LISTED_FIELDS = SHOWN_FIELDS.filter((field) => field !== "cost_usd");

type Stored = {
  [Field in ShownField]: undefined extends Turn[Field] ? NonNullable<Turn[Field]> | null : Turn[Field];
};

export interface ListedTurn extends Omit<Stored, "ts" | "tags" | "extra_usage"> {
  ts: string;
  tags: Record<string, string>;
  extra_usage: Record<string, number>;
  cost_source: "reported" | "own_price" | "catalogue" | null;
  /** Priced on only one of input and output. */
  cost_partial: boolean;
  /** The model's rates for this turn, whether or not they were needed. */
  price: (Rates & { catalogue_name: string | null }) | null;
}

export type ListedRow = Omit<ListedTurn, "ts" | "price"> & {
  ts: number;
  rates: [
    hasPrice: boolean,
    catalogueName: string,
    input: number,
    output: number,
    cacheRead: number,
    cacheWrite: number,
  ];
};

/** The select list over priced rows. */
export const LISTED_COLUMNS: Sql = sql`${EPOCH_MS} AS ts, ${columns(LISTED_FIELDS.slice(1))}, ${aliased({
  cost_usd: sql`if(${IS_UNPRICED}, NULL, ${DOLLARS})`,
  cost_source: sql`multiIf(${IS_UNPRICED}, NULL, ${IS_REPORTED}, 'reported', catalogue_name = '', 'own_price', 'catalogue')`,
  cost_partial: sql`toBool(${IS_PARTIAL})`,
  rates: sql`(has_price, catalogue_name, input_rate, output_rate, cache_read_rate, cache_write_rate)`,
})}`;

export function listedTurn({ rates, ...row }: ListedRow): ListedTurn {
  const [hasPrice, catalogueName, input, output, cache_read, cache_write] = rates;
  const fields: Record<string, unknown> = row;
  for (const field of LISTED_FIELDS) if (fields[field] === "") fields[field] = null;
  return Object.assign(row, {
    ts: iso(row.ts),
    cost_usd: row.cost_usd === null || row.cost_source === "reported" ? row.cost_usd : tidy(row.cost_usd),
    price: hasPrice ? { input, output, cache_read, cache_write, catalogue_name: catalogueName || null } : null,
  });
}
