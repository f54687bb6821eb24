import { PLAN } from "@/lib/records/billing/read-billing";
import type { BillingRecord } from "@/lib/records/types";
import { isAbsent } from "@/lib/records/unchecked";
import type { Engine } from "../engine";
import { columnList, RECORD_COLUMNS } from "../record-columns";
import { DURABLE } from "../record-tables";
import { columns, EPOCH_MS, type Sql, sql } from "../sql";

export const BILLING_TABLE = "billing_records";

/** A copy that only notes how far a record has been applied keeps its revision: of equal ones, the engine keeps the last. */
export const CREATE_BILLING_RECORDS: Sql = sql`CREATE TABLE IF NOT EXISTS billing_records (
    ${columnList(RECORD_COLUMNS.billing_records)},
    INDEX writes written TYPE minmax GRANULARITY 1)
  ENGINE = ReplacingMergeTree(revision) PARTITION BY toYYYYMM(ts)
  ORDER BY (service, request_id, turn_id, user, env, ts, kind)
  SETTINGS ${DURABLE}`;

/** A billing record as it is stored. */
export interface BillingRow extends BillingRecord {
  revision: number;
  /** Grows with every write to the table, so that a replica can read just what is new. */
  written: number;
}

export const IS_PLAN = sql`kind = ${PLAN}`;

/** For work that grows with history, and that no request's time limit should cut off. */
export const UNHURRIED = sql`SETTINGS max_execution_time = 0, min_insert_block_size_rows = 100000`;

/** `matched_requests`, as a list. */
export const MATCHED_REQUESTS = sql`JSONExtract(matched_requests, 'Array(String)')`;

export function matchedRequests({ matched_requests }: BillingRecord): string[] {
  return matched_requests ? JSON.parse(matched_requests) : [];
}

/** The named columns and `ts` of the rows that `from` selects, without the values that are absent. */
export async function readRows<Row>(engine: Engine, names: readonly string[], from: Sql): Promise<Row[]> {
  const { data } = await engine.query<Record<string, unknown>>(sql`
    SELECT ${EPOCH_MS} AS at, ${columns(names.filter((name) => name !== "ts"))} FROM ${from}
    SETTINGS max_execution_time = 0`);
  return data.map((found) => {
    const row: Record<string, unknown> = { ts: found.at };
    for (const name of names) if (!isAbsent(found[name])) row[name] = found[name];
    return row as Row;
  });
}

export function readBillingRows(engine: Engine, from: Sql): Promise<BillingRow[]> {
  return readRows(engine, Object.keys(RECORD_COLUMNS.billing_records), from);
}
