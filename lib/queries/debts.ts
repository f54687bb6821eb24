import { sql } from "@/lib/store/sql";
import type { Dataset, Selection } from "./dataset";
import { owedActions } from "./fates";
import { tidy } from "./priced";

const MOST_SERVICES = 100;

/** A service's owed actions. Charges are in its own unit, so services are never added up. */
export interface Owed {
  service: string;
  actions: number;
  users: number;
  /** How many of the actions name no user, and how many say what was charged. */
  without_user: number;
  with_charge: number;
  charged: number;
}

export interface Debts {
  /** One stands for each owed action, whether it broke or failed. */
  owed_turns: number;
  owed_users: number;
  owed_without_user: number;
  /** The services that owe the most actions. */
  owed: Owed[];
}

export async function debts(data: Dataset, selection: Selection): Promise<Debts> {
  const answer = await data.engine.query<Owed>(sql`
    SELECT service, count() AS actions, uniqExactIf(sipHash64(user), user != '') AS users, countIf(user = '') AS without_user,
      count(action_charged) AS with_charge, sumKahan(ifNull(action_charged, 0)) AS charged
    FROM ${owedActions(data, selection, ["service", "user", "action_charged"])}
    GROUP BY service WITH TOTALS ORDER BY actions DESC, service LIMIT ${MOST_SERVICES}`);
  const { actions = 0, users = 0, without_user = 0 } = answer.totals ?? {};
  return {
    owed_turns: actions,
    owed_users: users,
    owed_without_user: without_user,
    owed: answer.data.map((row) => ({ ...row, charged: tidy(row.charged) })),
  };
}
