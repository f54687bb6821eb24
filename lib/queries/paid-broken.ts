import { groupColumns } from "@/lib/store/rollups/rows";
import { columns, joined, sql } from "@/lib/store/sql";
import { bucketOf, groupArray, groupsAnd, type Position, type Split } from "./breakdown";
import type { Dataset, Selection } from "./dataset";
import { owedActions } from "./fates";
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

/** The owed actions, each as the one turn that stands for it. `users` and `charged` are null where none gives one. */
export interface PaidBroken extends Spend {
  users: number | null;
  charged: number | null;
  /** How many of the actions say what was charged. */
  with_charge: number;
}

const NONE: PaidBroken = { ...spendOf(0, 0, 0, 0), users: 0, charged: 0, with_charge: 0 };

interface Row {
  key: string[] | null;
  bucket: number | null;
  turns: number;
  dollars: number;
  unpriced: number;
  partial: number;
  users: number;
  with_charge: number;
  charged: number;
}

/** Users are counted once each, so they do not add up and every position is worked out by itself. */
export async function paidBroken(
  data: Dataset,
  selection: Selection,
  split: Split,
): Promise<(at: Position) => PaidBroken> {
  const kept = [...PRICED_BY, ...PRICED_SUMS, "user", "action_charged"];
  const owed = sql`(
    SELECT ${groupsAnd(split, ...kept)}, ${bucketOf(split)} AS bucket, ${dayOf(sql`at`)} AS day
    FROM ${owedActions(data, selection, kept, split)})`;

  const grouped = split.groupBy.length > 0;
  const groupSets = grouped ? [[], groupColumns(split.groupBy)] : [[]];
  const sets = groupSets.flatMap((names) => (split.buckets ? [names, [...names, "bucket"]] : [names]));
  const answer = await data.engine.query<Row & { whole: boolean }>(sql`
    SELECT ${groupArray(split)} AS key, ${grouped ? sql`grouping(g0)` : 1} AS whole,
      ${split.buckets ? sql`if(grouping(bucket) = 1, NULL, bucket)` : null} AS bucket,
      sum(turns) AS turns, sum(${DOLLARS}) AS dollars,
      sumIf(turns, ${IS_UNPRICED}) AS unpriced, sumIf(turns, ${IS_PARTIAL}) AS partial,
      uniqExactIf(sipHash64(user), user != '') AS users, count(action_charged) AS with_charge,
      sumKahan(ifNull(action_charged, 0)) AS charged
    FROM ${priced(data, selection, owed)}
    GROUP BY GROUPING SETS (${joined(sets.map((names) => sql`(${columns(names)})`))})`);

  const keyOf = (group: readonly string[] | null | undefined, bucket: number | null | undefined): string =>
    JSON.stringify([grouped ? group : null, bucket]);
  const found = new Map(answer.data.map((row) => [keyOf(row.whole ? null : row.key, row.bucket), row]));
  return ({ group, bucket }) => {
    const row = found.get(keyOf(group, bucket));
    if (!row?.turns) return NONE;
    const { with_charge } = row;
    const spend = spendOf(row.turns, row.dollars, row.unpriced, row.partial);
    return { ...spend, users: row.users || null, charged: with_charge > 0 ? tidy(row.charged) : null, with_charge };
  };
}
