import type { Engine } from "@/lib/store/engine";
import { allOf, columns, EPOCH_MS, instant, type Sql, sql } from "@/lib/store/sql";
import { iso } from "@/lib/time/units";
import { LISTED_FIELDS } from "../listed-turn";
import { tidy } from "../priced";
import type { Cursor } from "../turn-search";
import { IS_OWED } from "./turn-lists";

const TURNS_PER_PAGE = 5000;
const REFUNDS_PER_PAGE = 20_000;

const KEY = sql`(ts, service, id)`;
const keyOf = ([ts, service, id]: Cursor): Sql => sql`(${instant(ts)}, ${service}, ${id})`;
/** The bound on `ts` alone is what lets the engine skip rows. */
const past = (cursor: Cursor): Sql => sql`ts >= ${instant(cursor[0])} AND ${KEY} > ${keyOf(cursor)}`;
const upTo = (cursor: Cursor): Sql => sql`ts <= ${instant(cursor[0])} AND ${KEY} <= ${keyOf(cursor)}`;

interface StoredTurn {
  at: number;
  service: string;
  id: string;
  cost_usd: number | null;
  cost_source: string | null;
}

/** A list's turns, oldest first, a page at a time. */
export async function* listedTurns(engine: Engine, list: string): AsyncGenerator<object[]> {
  for (let after: Cursor | undefined; ;) {
    const { data: turns } = await engine.query<StoredTurn>(sql`
      SELECT ${EPOCH_MS} AS at, ${columns(LISTED_FIELDS.slice(1))}, cost_usd, cost_source, cost_partial, fate
      FROM frozen_turns WHERE ${allOf([sql`list = ${list}`, after && past(after)])} ORDER BY ts, service, id LIMIT ${TURNS_PER_PAGE}`);
    yield turns.map((turn) => {
      const { at, cost_usd, cost_source } = turn;
      return Object.assign(turn, {
        ts: iso(at),
        cost_usd: cost_usd && cost_source !== "reported" ? tidy(cost_usd) : cost_usd,
      });
    });
    const last = turns[TURNS_PER_PAGE - 1];
    if (!last) return;
    after = [last.at, last.service, last.id];
  }
}

export interface Refund {
  user: string;
  request_id: string;
  ts: string;
  charged: number | null;
  service: string;
  /** The first of the action's undelivered turns, which stands for an action that has no `request_id`. */
  turn_id: string;
}

export const REFUND_COLUMNS: readonly (keyof Refund)[] = ["user", "request_id", "ts", "charged", "service", "turn_id"];

/** One row for each paid action that was never delivered, oldest first. An action is on the page of its first turn. */
export async function* listedRefunds(engine: Engine, list: string): AsyncGenerator<Refund[]> {
  const owed = sql`list = ${list} AND ${IS_OWED}`;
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
