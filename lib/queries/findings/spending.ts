import { UNANSWERED_OUTCOMES } from "@/lib/records/outcome";
import { TOTALS } from "@/lib/store/rollups/definitions";
import { merged } from "@/lib/store/rollups/rollup";
import { rowsOf, type Scope } from "@/lib/store/rollups/rows";
import { aliased, columns, identifier, joined, type Sql, sql } from "@/lib/store/sql";
import type { Dataset } from "../dataset";
import { USAGE_COLUMNS, USAGE_SUMS } from "../free-cost-split";
import { DOLLARS, dayOf, IS_PRICED, IS_UNPRICED, LACKS_COUNTS, PRICED_BY, priced } from "../priced";
import { hull } from "./spans";

const IS_FREE = sql`billing = 'free' AND ${IS_PRICED}`;

/** A call that failed or was cancelled often has no counts to log. */
const WAS_ANSWERED = sql`outcome NOT IN ${UNANSWERED_OUTCOMES}`;
const UNPRICED = sql`sumIf(turns, ${WAS_ANSWERED} AND ${IS_UNPRICED})`;

/** `firsts` are first attempts. They, like `last_ts`, are of priced turns only. */
export const SPEND = {
  answered: sql`sumIf(turns, ${WAS_ANSWERED})`,
  answered_last_ts: sql`maxIf(last_ts, ${WAS_ANSWERED})`,
  unpriced: UNPRICED,
  all_usd: sql`sum(${DOLLARS})`,
  all_firsts: sql`sumIf(turns, ${IS_PRICED} AND NOT retry)`,
  all_last_ts: sql`maxIf(last_ts, ${IS_PRICED})`,
  free_usd: sql`sumIf(${DOLLARS}, ${IS_FREE})`,
  free_firsts: sql`sumIf(turns, ${IS_FREE} AND NOT retry)`,
  free_last_ts: sql`maxIf(last_ts, ${IS_FREE})`,
};
export type SpendFigure = keyof typeof SPEND;

/** Why answered turns have no cost. */
export const PRICE_GAPS = {
  unpriced: UNPRICED,
  without_price: sql`sumIf(turns, ${WAS_ANSWERED} AND ${IS_UNPRICED} AND NOT has_price)`,
  without_counts: sql`sumIf(turns, ${WAS_ANSWERED} AND ${IS_UNPRICED} AND ${LACKS_COUNTS})`,
};

/** Figures of the bucket that begins at `from`. */
export type Cell<Name extends string> = Record<Name | "from", number>;

/** The buckets in which a route has turns, in no order. `model` and `billing` are there if they were asked for. */
export interface RouteCells<Name extends string> {
  env: string;
  service: string;
  route: string;
  model?: string;
  billing?: string;
  cells: Cell<Name>[];
}

export interface SpendQuestion<Name extends string> {
  scope: Scope;
  /** Where buckets begin, in order. */
  starts: readonly number[];
  figures: Readonly<Record<Name, Sql>>;
  by?: readonly ("model" | "billing")[];
  only?: Sql;
}

/** Sums priced rows by route and bucket. */
export async function readSpend<Name extends string>(
  data: Dataset,
  { scope, starts, figures, by = [], only = sql`1` }: SpendQuestion<Name>,
): Promise<RouteCells<Name>[]> {
  const names = Object.keys(figures) as Name[];
  const sums = ["last_ts", ...USAGE_COLUMNS];
  const keys = ["env", "service", "route", "billing", "retry", "outcome", ...PRICED_BY];
  const groups = columns(["env", "service", "route", ...by]);
  const alike = sql`(
    SELECT ${columns(keys)}, roundDown(at, CAST(${starts}, 'Array(Int64)')) AS bucket, ${dayOf(sql`at`)} AS day,
      ${aliased(merged(TOTALS, sums))}
    FROM ${rowsOf(data, TOTALS, scope, [...keys, ...sums], { buckets: starts })} GROUP BY ${columns(keys)}, bucket, day)`;
  const values = joined(["bucket", ...names].map((name) => sql`toFloat64(${identifier(name)})`));
  const answer = await data.engine.query<Omit<RouteCells<Name>, "cells"> & { packed: number[][] }>(sql`
    SELECT ${groups}, groupArray([${values}]) AS packed
    FROM (
      SELECT ${groups}, bucket, ${aliased(figures)}
      FROM ${priced(data, "spans" in scope ? hull(scope.spans) : scope, alike)} WHERE ${only} GROUP BY ${groups}, bucket)
    GROUP BY ${groups} ORDER BY ${groups}`);
  const fields = ["from", ...names];
  const unpack = (row: readonly number[]): Cell<Name> => {
    const cell: Record<string, number> = {};
    for (const [column, name] of fields.entries()) cell[name] = row[column] ?? 0;
    return cell as Cell<Name>;
  };
  return answer.data.map(({ packed, ...route }) => ({ ...route, cells: packed.map(unpack) }));
}

/** What the split of a change in cost needs, by model and billing. */
export function readUsage(data: Dataset, scope: Scope, starts: readonly number[]): Promise<RouteCells<string>[]> {
  return readSpend(data, { scope, starts, figures: USAGE_SUMS, by: ["model", "billing"], only: IS_PRICED });
}
