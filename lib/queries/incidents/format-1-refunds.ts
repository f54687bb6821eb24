import type { Engine } from "@/lib/store/engine";
import { allOf, EPOCH_MS, instant, type Sql, sql } from "@/lib/store/sql";
import { iso } from "@/lib/time/units";
import type { Cursor } from "../turn-search";
import { KEY, keyOf, past } from "./list-pages";

const REFUNDS_PER_PAGE = 20_000;

const upTo = (cursor: Cursor): Sql => sql`ts <= ${instant(cursor[0])} AND ${KEY} <= ${keyOf(cursor)}`;

interface Refund {
  user: string;
  request_id: string;
  ts: string;
  charged: number | null;
  service: string;
  /** The first of the action's undelivered turns, which stands for an action that has no `request_id`. */
  turn_id: string;
}

export const FORMAT_1_REFUND_COLUMNS: readonly (keyof Refund)[] = [
  "user",
  "request_id",
  "ts",
  "charged",
  "service",
  "turn_id",
];

/** The refunds of a revision that 0.1.0 froze, by its rule, since they must never change. An action is on the page of its first turn. */
export async function* listedFormat1Refunds(engine: Engine, list: string): AsyncGenerator<Refund[]> {
  const owed = sql`list = ${list} AND billing = 'paid' AND fate = 'undelivered'`;
  for (let after: Cursor | undefined; ;) {
    const ends = await engine.query<{ last: Cursor }>(sql`
      SELECT (${EPOCH_MS}, service, id) AS last FROM frozen_turns WHERE ${allOf([owed, after && past(after)])}
      ORDER BY ts, service, id LIMIT 1 OFFSET ${REFUNDS_PER_PAGE - 1}`);
    const last = ends.data[0]?.last;
    const onPage = allOf([owed, after && past(after), last && upTo(last)]);
    const { data } = await engine.query<Omit<Refund, "ts"> & { at: number }>(sql`
      SELECT max(user) AS user, any(request_id) AS request_id, max(charged) AS charged, min(${KEY}) AS first,
        toUnixTimestamp64Milli(first.1) AS at, first.2 AS service, first.3 AS turn_id
      FROM frozen_turns PREWHERE request IN (SELECT request FROM frozen_turns WHERE ${onPage}) WHERE ${owed}
      GROUP BY request HAVING ${after ? sql`first > ${keyOf(after)}` : 1} ORDER BY first`);
    yield data.map((refund) => Object.assign(refund, { ts: iso(refund.at) }));
    if (!last) return;
    after = last;
  }
}
