import { aliased, sql } from "@/lib/store/sql";
import type { Dataset, Selection } from "../dataset";
import { type Debts, debts } from "../debts";
import { brokenRows, IS_RECOVERED, IS_UNDELIVERED } from "../fates";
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
} from "../priced";

const COUNTS = {
  turns: sql`sum(turns)`,
  actions: sql`uniqExact(action)`,
  users: sql`uniqExactIf(sipHash64(user), user != '')`,
  turns_without_user: sql`sumIf(turns, user = '')`,
  recovered_turns: sql`sumIf(turns, ${IS_RECOVERED})`,
  undelivered_turns: sql`sumIf(turns, ${IS_UNDELIVERED})`,
  undelivered_actions: sql`uniqExactIf(action, ${IS_UNDELIVERED})`,
  refunded_turns: sql`sumIf(turns, billing = 'refunded')`,
  unlabelled_turns: sql`sumIf(turns, billing = '')`,
};
type Counts = Record<keyof typeof COUNTS, number>;

/** What the broken turns did, and to whom. Users and actions are counted once each. */
export interface Impact extends Counts, Debts {
  wasted: Spend;
}

async function totals(data: Dataset, selection: Selection): Promise<Omit<Impact, keyof Debts>> {
  const broken = brokenRows(data, selection, [...PRICED_BY, ...PRICED_SUMS, "user", "billing"]);
  const rows = sql`(SELECT *, ${dayOf(sql`at`)} AS day FROM ${broken})`;
  const answer = await data.engine.query<Counts & Record<"dollars" | "unpriced" | "partial", number>>(sql`
    SELECT ${aliased(COUNTS)}, sum(${DOLLARS}) AS dollars,
      sumIf(turns, ${IS_UNPRICED}) AS unpriced, sumIf(turns, ${IS_PARTIAL}) AS partial
    FROM ${priced(data, selection, rows)}`);
  const { dollars, unpriced, partial, ...counts } = answer.data[0] as (typeof answer.data)[number];
  return { ...counts, wasted: spendOf(counts.turns, dollars, unpriced, partial) };
}

/** Each query holds a set of the broken actions, so they run one after the other. */
export async function impact(data: Dataset, selection: Selection): Promise<Impact> {
  return { ...(await totals(data, selection)), ...(await debts(data, selection)) };
}
