import type { Billing } from "@/lib/records/types";
import { IS_PLAN } from "@/lib/store/billing/table";
import type { Engine } from "@/lib/store/engine";
import { matching } from "@/lib/store/filters";
import { EPOCH_MS, sql } from "@/lib/store/sql";
import { iso } from "@/lib/time/units";

const MOST_LISTED = 10;

const IS_UNMATCHED = sql`NOT ${IS_PLAN} AND applied AND matched_ts IS NULL`;

/** A service's stored billing records. A resend counts once. */
export interface BillingCounts {
  /** Refunds and charges. */
  for_actions: number;
  /** Those of them that name no stored turn. */
  unmatched: number;
  /** When the latest of those arrived. */
  last_unmatched: string | null;
  plans: number;
}

export const NO_BILLING: BillingCounts = { for_actions: 0, unmatched: 0, last_unmatched: null, plans: 0 };

export interface UnmatchedRecord {
  ts: string;
  env: string | null;
  user: string | null;
  request_id: string | null;
  turn_id: string | null;
  billing: Billing | null;
  charged: number | null;
}

/** By service. With no `services`, for all. */
export async function countBillingRecords(
  engine: Engine,
  services: readonly string[],
): Promise<Map<string, BillingCounts>> {
  const { data } = await engine.query<Omit<BillingCounts, "last_unmatched"> & { service: string; last: number }>(sql`
    SELECT service, countIf(NOT ${IS_PLAN}) AS for_actions, countIf(${IS_UNMATCHED}) AS unmatched,
      intDiv(maxIf(revision, ${IS_UNMATCHED}), 1000) AS last, countIf(${IS_PLAN}) AS plans
    FROM billing_records FINAL WHERE ${matching(services.length > 0 ? { service: services } : {})} GROUP BY service`);
  return new Map(
    data.map(({ service, last, ...counts }) => [service, { ...counts, last_unmatched: last > 0 ? iso(last) : null }]),
  );
}

/** The few that arrived last. */
export async function listUnmatched(engine: Engine, service: string): Promise<UnmatchedRecord[]> {
  const { data } = await engine.query<Omit<UnmatchedRecord, "ts"> & { at: number }>(sql`
    SELECT ${EPOCH_MS} AS at, nullIf(env, '') AS env, nullIf(user, '') AS user, nullIf(request_id, '') AS request_id,
      nullIf(turn_id, '') AS turn_id, nullIf(billing, '') AS billing, charged
    FROM billing_records FINAL WHERE service = ${service} AND ${IS_UNMATCHED}
    ORDER BY revision DESC, ts DESC LIMIT ${MOST_LISTED}`);
  return data.map(({ at, ...record }) => ({ ts: iso(at), ...record }));
}

/** The plans whose user has no turn in the service. */
export async function countUnmatchedPlans(engine: Engine, service: string): Promise<number> {
  const { data } = await engine.query<{ plans: number }>(sql`
    SELECT count() AS plans FROM billing_records FINAL WHERE service = ${service} AND ${IS_PLAN}
      AND user NOT IN (SELECT DISTINCT user FROM turns WHERE service = ${service})`);
  return data[0]?.plans ?? 0;
}
