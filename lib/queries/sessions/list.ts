import { type Sql, sql } from "@/lib/store/sql";
import type { Dataset, Selection } from "../dataset";
import { expectation, single } from "../parameters";
import { DOLLARS } from "../priced";
import {
  pricedSessionRows,
  SESSION_SUMS,
  type SessionFigures,
  type SessionSums,
  sessionFigures,
  sessionRows,
} from "./figures";

export const SESSION_ORDERS = ["cost", "turns", "duration", "broken"] as const;
export type SessionOrder = (typeof SESSION_ORDERS)[number];

const RANKS: Record<SessionOrder, Sql> = {
  // Rounded, so that the order in which floats were summed cannot reorder equal costs.
  cost: sql`round(sum(${DOLLARS}), 10)`,
  turns: sql`sum(turns)`,
  duration: sql`max(last_ts) - min(first_ts)`,
  broken: sql`sum(broken)`,
};

/** Grouping a million sessions by a number takes half the time and memory that their names would. */
const KEY = sql`cityHash64(service, session)`;

export interface ListedSession extends SessionFigures {
  service: string;
  session: string;
}

export interface SessionList {
  /** Covers the sessions left off. */
  total: { sessions: number; with_broken_turns: number; turns: number };
  sessions: ListedSession[];
}

export function readSessionOrder(query: URLSearchParams): SessionOrder {
  const text = single(query, "sort") ?? "cost";
  const order = SESSION_ORDERS.find((name) => name === text);
  if (order) return order;
  throw expectation("sort", `one of ${SESSION_ORDERS.join(", ")}`, text);
}

/** The keys of the top sessions, as text since they are too large for JSON. It reads only what `order` needs. */
async function rankSessions(
  data: Dataset,
  selection: Selection,
  order: SessionOrder,
  limit: number,
): Promise<{ keys: string[]; total: SessionList["total"] }> {
  const rows = order === "cost" ? pricedSessionRows(data, selection) : sessionRows(data, selection);
  const answer = await data.engine.query<{ key: string; total: [number, number, number] }>(sql`
    SELECT toString(hash) AS key, (sessions, with_broken, all_turns) AS total FROM (
      SELECT hash, count() OVER () AS sessions, sum(has_broken) OVER () AS with_broken, sum(turns) OVER () AS all_turns
      FROM (
        SELECT ${KEY} AS hash, ${RANKS[order]} AS rank, sum(turns) AS turns, sum(broken) > 0 AS has_broken
        FROM ${rows} GROUP BY hash)
      ORDER BY rank DESC, hash LIMIT ${limit})`);
  const [sessions, with_broken_turns, turns] = answer.data[0]?.total ?? [0, 0, 0];
  return { keys: answer.data.map(({ key }) => key), total: { sessions, with_broken_turns, turns } };
}

/** The top sessions by their selected turns. Two services that use one session id have a session each. */
export async function listSessions(
  data: Dataset,
  selection: Selection,
  order: SessionOrder,
  limit: number,
): Promise<SessionList> {
  const { keys, total } = await rankSessions(data, selection, order, limit);
  if (keys.length === 0) return { total, sessions: [] };
  const answer = await data.engine.query<SessionSums & Pick<ListedSession, "service" | "session">>(sql`
    SELECT service, session, ${SESSION_SUMS} FROM ${pricedSessionRows(data, selection)}
    WHERE ${KEY} IN CAST(${keys}, 'Array(UInt64)')
    GROUP BY service, session ORDER BY ${RANKS[order]} DESC, ${KEY}`);
  return {
    total,
    sessions: answer.data.map((row) => ({ service: row.service, session: row.session, ...sessionFigures(row) })),
  };
}
