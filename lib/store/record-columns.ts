import type { FieldDefinition, Storage } from "@/lib/records/field-kinds";
import { BILLING_FIELDS, EVENT_FIELDS, SHOWN_FIELDS, TOTAL_FIELDS, TURN_FIELDS } from "@/lib/records/field-table";
import { identifier, joined, type Sql, sql } from "./sql";

/** A table's columns, each with its type and codec. */
export type Columns = Readonly<Record<string, Sql>>;

const TYPES: Record<Storage, Sql> = {
  time: sql`DateTime64(3, 'UTC') CODEC(Delta, ZSTD(1))`,
  label: sql`LowCardinality(String) CODEC(ZSTD(1))`,
  text: sql`String CODEC(ZSTD(1))`,
  count: sql`Nullable(UInt32) CODEC(T64, ZSTD(1))`,
  // Few different values compress better left whole.
  setting: sql`Nullable(UInt32) CODEC(ZSTD(1))`,
  whole: sql`UInt32 CODEC(ZSTD(1))`,
  amount: sql`Nullable(Float64) CODEC(ZSTD(1))`,
  flag: sql`Bool CODEC(ZSTD(1))`,
  tags: sql`Map(LowCardinality(String), LowCardinality(String)) CODEC(ZSTD(1))`,
  counts: sql`Map(LowCardinality(String), UInt32) CODEC(ZSTD(1))`,
};

function columnsFor(fields: Record<string, FieldDefinition>, names: readonly string[] = Object.keys(fields)): Columns {
  const wanted = Object.entries(fields).filter(([name]) => names.includes(name));
  return Object.fromEntries(wanted.map(([name, { storage }]) => [name, TYPES[storage]]));
}

const REVISION = { revision: sql`UInt64 CODEC(ZSTD(1))` };

export const RECORD_COLUMNS = {
  turns: { ...columnsFor(TURN_FIELDS), ...REVISION },
  events: { ...columnsFor(EVENT_FIELDS), ...REVISION },
  daily_totals: { ...columnsFor(TOTAL_FIELDS), ...REVISION },
  billing_records: { ...columnsFor(BILLING_FIELDS), ...REVISION, written: REVISION.revision },
  frozen_turns: {
    list: TYPES.label,
    ...columnsFor(TURN_FIELDS, SHOWN_FIELDS),
    cost_source: sql`Nullable(String)`,
    cost_partial: TYPES.flag,
    fate: TYPES.label,
    request: sql`UInt64`,
  },
  frozen_refunds: {
    list: TYPES.label,
    ...columnsFor(TURN_FIELDS, ["ts", "service", "id", "env", "user", "request_id", "charged"]),
  },
} satisfies Record<string, Columns>;

/** For `CREATE TABLE`. */
export function columnList(columns: Columns): Sql {
  return joined(Object.entries(columns).map(([name, type]) => sql`${identifier(name)} ${type}`));
}
