import { aliased, columns, sql } from "@/lib/store/sql";
import { brokenRows } from "../broken-rows";
import type { Dataset, Selection } from "../dataset";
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
} from "../priced";
import { IS_RECOVERED, IS_UNDELIVERED, withRetries } from "../retried";

const MOST_SERVICES = 100;
const IS_OWED = sql`(billing = 'paid' AND ${IS_UNDELIVERED})`;

const COUNTS = {
  turns: sql`sum(turns)`,
  actions: sql`uniqExact(request)`,
  users: sql`uniqExactIf(sipHash64(user), user != '')`,
  turns_without_user: sql`sumIf(turns, user = '')`,
  recovered_turns: sql`sumIf(turns, ${IS_RECOVERED})`,
  undelivered_turns: sql`sumIf(turns, ${IS_UNDELIVERED})`,
  undelivered_actions: sql`uniqExactIf(request, ${IS_UNDELIVERED})`,
  refunded_turns: sql`sumIf(turns, billing = 'refunded')`,
  unlabelled_turns: sql`sumIf(turns, billing = '')`,
  owed_turns: sql`sumIf(turns, ${IS_OWED})`,
  owed_users: sql`uniqExactIf(sipHash64(user), user != '' AND ${IS_OWED})`,
};
type Counts = Record<keyof typeof COUNTS, number>;

/** A service's paid actions that were never delivered. Charges are in its own unit, so services are never added up. */
export interface Owed {
  service: string;
  actions: number;
  /** How many of the actions say what was charged. */
  with_charge: number;
  charged: number;
}

/** What the broken turns did, and to whom. Users and actions are counted once each. */
export interface Impact extends Counts {
  wasted: Spend;
  owed: Owed[];
}

async function totals(data: Dataset, selection: Selection): Promise<Omit<Impact, "owed">> {
  const kept = [...PRICED_BY, ...PRICED_SUMS, "request", "attempt", "user", "billing"];
  const rows = sql`(
    SELECT ${columns([...kept, "delivered_attempt", "broken_attempt"])}, ${dayOf(sql`at`)} AS day
    FROM ${withRetries(data, brokenRows(data, selection, kept))})`;
  const answer = await data.engine.query<Counts & Record<"dollars" | "unpriced" | "partial", number>>(sql`
    SELECT ${aliased(COUNTS)}, sum(${DOLLARS}) AS dollars,
      sumIf(turns, ${IS_UNPRICED}) AS unpriced, sumIf(turns, ${IS_PARTIAL}) AS partial
    FROM ${priced(data, selection, rows)}`);
  const { dollars, unpriced, partial, ...counts } = answer.data[0] as (typeof answer.data)[number];
  return { ...counts, wasted: spendOf(counts.turns, dollars, unpriced, partial) };
}

async function owed(data: Dataset, selection: Selection): Promise<Owed[]> {
  const rows = brokenRows(data, selection, ["service", "request", "attempt", "billing", "charged"]);
  const answer = await data.engine.query<Owed>(sql`
    SELECT service, count() AS actions, count(charge) AS with_charge, sum(ifNull(charge, 0)) AS charged
    FROM (SELECT service, max(charged) AS charge FROM ${withRetries(data, rows)} WHERE ${IS_OWED} GROUP BY service, request)
    GROUP BY service ORDER BY actions DESC, service LIMIT ${MOST_SERVICES}`);
  return answer.data.map((row) => ({ ...row, charged: tidy(row.charged) }));
}

/** Each query holds a set of the broken actions, so they run one after the other. */
export async function impact(data: Dataset, selection: Selection): Promise<Impact> {
  const figures = await totals(data, selection);
  return { ...figures, owed: figures.owed_turns > 0 ? await owed(data, selection) : [] };
}
