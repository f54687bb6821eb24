import type { Engine } from "@/lib/store/engine";
import { allOf, EPOCH_MS, sql } from "@/lib/store/sql";
import { iso } from "@/lib/time/units";
import type { Dataset, Selection } from "../dataset";
import { owedActions } from "../fates";
import type { Cursor } from "../turn-search";
import { FORMAT_1_REFUND_COLUMNS, listedFormat1Refunds } from "./format-1-refunds";
import { past } from "./list-pages";

const REFUNDS_PER_PAGE = 20_000;

/** Ends the name of a list that has its own refunds. Format 1 worked them out from the list's turns. */
export const WITH_REFUNDS = "-r";

/** With `type` and `billing`, each row is the billing record that says its refund was made. */
export const REFUND_COLUMNS: readonly string[] = [...FORMAT_1_REFUND_COLUMNS, "env", "type", "billing"];

export function refundColumnsOf(list: string): readonly string[] {
  return list.endsWith(WITH_REFUNDS) ? REFUND_COLUMNS : FORMAT_1_REFUND_COLUMNS;
}

/** Copies the selection's owed actions, as they are now, to a list. */
export async function writeRefundList(data: Dataset, selection: Selection, list: string): Promise<void> {
  const owed = owedActions(data, selection, ["service", "id", "env", "user", "request_id", "action_charged"]);
  await data.engine.run(sql`
    INSERT INTO frozen_refunds (list, ts, service, id, env, user, request_id, charged)
    SELECT ${list}, fromUnixTimestamp64Milli(at, 'UTC'), service, id, env, user, request_id, action_charged FROM ${owed}`);
}

/** One row for each owed action, oldest first, a page at a time. `ts` and `turn_id` are of the turn that stands for it. */
export async function* listedRefunds(engine: Engine, list: string): AsyncGenerator<object[]> {
  if (!list.endsWith(WITH_REFUNDS)) return yield* listedFormat1Refunds(engine, list);
  for (let after: Cursor | undefined; ;) {
    const { data } = await engine.query<{ at: number; service: string; turn_id: string }>(sql`
      SELECT user, request_id, ${EPOCH_MS} AS at, charged, service, id AS turn_id, env FROM frozen_refunds
      WHERE ${allOf([sql`list = ${list}`, after && past(after)])} ORDER BY ts, service, id LIMIT ${REFUNDS_PER_PAGE}`);
    yield data.map((refund) => Object.assign(refund, { ts: iso(refund.at), type: "billing", billing: "refunded" }));
    const last = data[REFUNDS_PER_PAGE - 1];
    if (!last) return;
    after = [last.at, last.service, last.turn_id];
  }
}
