import { groupColumns } from "@/lib/store/rollups/rows";
import { columns, joined, sql } from "@/lib/store/sql";
import { bucketOf, groupArray, groupsAnd, type Position, type Split } from "./breakdown";
import { brokenRows } from "./broken-rows";
import type { Dataset, Selection } from "./dataset";
import {
  DOLLARS,
  dayOf,
  IS_PARTIAL,
  IS_UNPRICED,
  PRICED_BY,
  PRICED_SUMS,
  priced,
  type Spend,
  spendOf,
  tidy,
} from "./priced";
import { IS_UNDELIVERED, withRetries } from "./retried";

/** What users paid for and did not get. `users` and `charged` are null where no such turn gives one. */
export interface PaidBroken extends Spend {
  users: number | null;
  charged: number | null;
}

const NONE: PaidBroken = { ...spendOf(0, 0, 0, 0), users: 0, charged: 0 };

const CHARGES = sql`arrayReverseSort(charge -> charge.2, groupArrayIf((request, assumeNotNull(charged)), charged > 0))`;

/** The sum of each action's highest charge. `maxMap` would say it more plainly, at several times the cost. */
const CHARGED_ONCE = sql`arraySum((charge, seen) -> charge.2 * (seen = 1), ${CHARGES}, arrayEnumerateUniq(${CHARGES}.1))`;

interface Row {
  key: string[] | null;
  bucket: number | null;
  turns: number;
  dollars: number;
  unpriced: number;
  partial: number;
  users: number;
  charges: number;
  charged: number;
}

/** Users and charges are counted once each, so they do not add up and every position is worked out by itself. */
export async function paidBroken(
  data: Dataset,
  selection: Selection,
  split: Split,
): Promise<(at: Position) => PaidBroken> {
  const billing = (selection.filters.billing ?? ["paid"]).filter((value) => value === "paid");
  const kept = [...PRICED_BY, ...PRICED_SUMS, "request", "user", "charged"];
  const rows = brokenRows(
    data,
    { ...selection, filters: { ...selection.filters, billing } },
    [...kept, "attempt"],
    split,
  );
  const undelivered = sql`(
    SELECT ${groupsAnd(split, ...kept)}, ${bucketOf(split)} AS bucket, ${dayOf(sql`at`)} AS day
    FROM ${withRetries(data, rows)} WHERE ${IS_UNDELIVERED})`;

  const grouped = split.groupBy.length > 0;
  const groupSets = grouped ? [[], groupColumns(split.groupBy)] : [[]];
  const sets = groupSets.flatMap((names) => (split.buckets ? [names, [...names, "bucket"]] : [names]));
  const answer = await data.engine.query<Row & { whole: boolean }>(sql`
    SELECT ${groupArray(split)} AS key, ${grouped ? sql`grouping(g0)` : 1} AS whole,
      ${split.buckets ? sql`if(grouping(bucket) = 1, NULL, bucket)` : null} AS bucket,
      sum(turns) AS turns, sum(${DOLLARS}) AS dollars,
      sumIf(turns, ${IS_UNPRICED}) AS unpriced, sumIf(turns, ${IS_PARTIAL}) AS partial,
      uniqExactIf(sipHash64(user), user != '') AS users, count(charged) AS charges,
      ${CHARGED_ONCE} AS charged
    FROM ${priced(data, selection, undelivered)}
    GROUP BY GROUPING SETS (${joined(sets.map((names) => sql`(${columns(names)})`))})`);

  const keyOf = (group: readonly string[] | null | undefined, bucket: number | null | undefined): string =>
    JSON.stringify([grouped ? group : null, bucket]);
  const found = new Map(answer.data.map((row) => [keyOf(row.whole ? null : row.key, row.bucket), row]));
  return ({ group, bucket }) => {
    const row = found.get(keyOf(group, bucket));
    if (!row?.turns) return NONE;
    const spend = spendOf(row.turns, row.dollars, row.unpriced, row.partial);
    return { ...spend, users: row.users || null, charged: row.charges > 0 ? tidy(row.charged) : null };
  };
}
