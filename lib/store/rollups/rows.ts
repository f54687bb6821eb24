import { type Dimension, entriesOf, type Filters, tagNameOf } from "@/lib/records/dimensions";
import type { Span } from "@/lib/time/units";
import { dimensionValue, matching } from "../filters";
import type { Snapshot } from "../snapshot";
import { aliased, allOf, anyOf, during, EPOCH_MS, identifier, isAmong, joined, type Sql, sql } from "../sql";
import { type Plan, planRead } from "./plan";
import { type Rollup, rawColumnsOf } from "./rollup";
import { tableOf } from "./tables";

/** One span of time, or several in order that do not overlap. */
export type Scope = (Span | { spans: readonly Span[] }) & { filters?: Filters };

export interface RowsSplit {
  /** Returned as `g0`, `g1` and so on. */
  groupBy?: readonly Dimension[];
  /** No returned row stands for turns on both sides of one of these times. */
  buckets?: readonly number[];
}

export function groupColumns(groupBy: readonly Dimension[]): string[] {
  return groupBy.map((_, index) => `g${index}`);
}

/** Whether the rollup has every field that is filtered on or grouped by. */
export function keeps(rollup: Rollup, { filters = {} }: Scope, { groupBy = [] }: RowsSplit): boolean {
  const dimensions = [...groupBy, ...entriesOf(filters).map(([dimension]) => dimension)];
  return dimensions.every((dimension) => (tagNameOf(dimension) ? "tags" : dimension) in rollup.keys);
}

/**
 * A subquery of a rollup's named columns, each row with the time `at` from which it counts. It is exact at any moment:
 * whatever is not rolled up, has changed since, or needs a field that the rollup lacks comes from raw rows.
 */
export function rowsOf(
  snapshot: Snapshot,
  rollup: Rollup,
  scope: Scope,
  names: readonly string[],
  split: RowsSplit = {},
): Sql {
  const { groupBy = [], buckets = [] } = split;
  const { filters = {} } = scope;
  const spans = "spans" in scope ? scope.spans : [scope];
  const covered = keeps(rollup, scope, split);
  const plan: Plan = covered ? planRead(snapshot, rollup, spans, buckets) : { pieces: [], raw: [...spans] };

  const rawColumns = rawColumnsOf(rollup);
  const select = (at: Sql, column: (name: string) => Sql): Sql =>
    aliased({
      at,
      ...Object.fromEntries(groupBy.map((dimension, index) => [`g${index}`, dimensionValue(dimension)])),
      ...Object.fromEntries(names.map((name) => [name, column(name)])),
    });

  const branches: Sql[] = [];
  if (plan.raw.length > 0) {
    branches.push(sql`
      SELECT ${select(EPOCH_MS, (name) => rawColumns[name] ?? identifier(name))} FROM turns FINAL
      WHERE ${allOf([anyOf(plan.raw.map(during)), rollup.where, matching(filters)])}`);
  }
  if (plan.pieces.length > 0 || branches.length === 0) {
    branches.push(sql`
      SELECT ${select(sql`at`, identifier)} FROM ${identifier(tableOf(rollup))}
      WHERE ${isAmong(["span", "at", "build"], plan.pieces)} AND ${matching(filters)}`);
  }
  return sql`(${joined(branches, sql` UNION ALL `)})`;
}
