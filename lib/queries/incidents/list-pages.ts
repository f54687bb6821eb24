import type { Engine } from "@/lib/store/engine";
import { allOf, columns, EPOCH_MS, instant, type Sql, sql } from "@/lib/store/sql";
import { iso } from "@/lib/time/units";
import { LISTED_FIELDS } from "../listed-turn";
import { tidy } from "../priced";
import type { Cursor } from "../turn-search";

const TURNS_PER_PAGE = 5000;

export const KEY = sql`(ts, service, id)`;
export const keyOf = ([ts, service, id]: Cursor): Sql => sql`(${instant(ts)}, ${service}, ${id})`;
/** The bound on `ts` alone is what lets the engine skip rows. */
export const past = (cursor: Cursor): Sql => sql`ts >= ${instant(cursor[0])} AND ${KEY} > ${keyOf(cursor)}`;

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
