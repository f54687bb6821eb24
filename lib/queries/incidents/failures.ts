import { rowsOf } from "@/lib/store/rollups/rows";
import { FAULTS } from "@/lib/store/rollups/symptoms";
import { columns, type Sql, sql } from "@/lib/store/sql";
import type { Dataset, Selection } from "../dataset";
import { faultsWithFates, IS_RECOVERED } from "../fates";

const MOST_ERRORS = 5;
const MOST_PLACES = 10;

export const FAILURE_OUTCOMES = ["error", "filtered"] as const;
export type FailureOutcome = (typeof FAILURE_OUTCOMES)[number];

/** What the calls that failed, or the replies that were refused, did and to whom. Users and actions count once each. */
export interface Failures {
  turns: number;
  actions: number;
  /** Actions that no later attempt made good. */
  lost_actions: number;
  users: number;
  turns_without_user: number;
  first_ts: number;
  last_ts: number;
  /** Commonest first, without their ids and numbers. Refusals have none. */
  errors: { text: string; turns: number }[];
  places: { service: string; route: string; model: string; turns: number }[];
}

export async function readFailures(data: Dataset, selection: Selection, outcome: FailureOutcome): Promise<Failures> {
  const rows = (...names: string[]): Sql =>
    sql`(SELECT * FROM ${rowsOf(data, FAULTS, selection, [...names, "outcome", "turns"])} WHERE outcome = ${outcome})`;
  const place = ["service", "route", "model"];
  const [totals, errors, places] = await Promise.all([
    data.engine.query<Omit<Failures, "errors" | "places">>(sql`
      SELECT sum(turns) AS turns, uniqExact(action) AS actions, uniqExactIf(action, NOT ${IS_RECOVERED}) AS lost_actions,
        uniqExactIf(sipHash64(user), user != '') AS users, sumIf(turns, user = '') AS turns_without_user,
        min(time) AS first_ts, max(time) AS last_ts
      FROM ${faultsWithFates(data, selection, ["outcome", "turns", "user", "time"])} WHERE outcome = ${outcome}`),
    data.engine.query<Failures["errors"][number]>(sql`
      SELECT error_pattern AS text, sum(turns) AS turns FROM ${rows("error_pattern")} WHERE text != ''
      GROUP BY text ORDER BY sum(turns) DESC, text LIMIT ${MOST_ERRORS}`),
    data.engine.query<Failures["places"][number]>(sql`
      SELECT ${columns(place)}, sum(turns) AS turns FROM ${rows(...place)}
      GROUP BY ${columns(place)} ORDER BY sum(turns) DESC, ${columns(place)} LIMIT ${MOST_PLACES}`),
  ]);
  return { ...(totals.data[0] as (typeof totals.data)[number]), errors: errors.data, places: places.data };
}
