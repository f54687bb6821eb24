import { type Sql, sql } from "@/lib/store/sql";
import type { Dataset, Selection } from "../dataset";
import { expectation, single } from "../parameters";
import { SESSION_SUMS, type SessionFigures, type SessionSums, sessionFigures, sessionRows } from "./figures";

export const SESSION_ORDERS = ["cost", "turns", "duration", "broken"] as const;
export type SessionOrder = (typeof SESSION_ORDERS)[number];

const RANKS: Record<SessionOrder, Sql> = {
  // Rounded, so that the order in which floats were summed cannot reorder equal costs.
  cost: sql`round(dollars, 10)`,
  turns: sql`turns`,
  duration: sql`last_ts - first_ts`,
  broken: sql`broken`,
};

export interface ListedSession extends SessionFigures {
  service: string;
  session: string;
}

export interface SessionList {
  /** Covers the sessions left off. */
  total: { sessions: number; with_broken_turns: number; turns: number };
  sessions: ListedSession[];
}

type Row = SessionSums & Pick<ListedSession, "service" | "session"> & { total: [number, number, number] };

export function readSessionOrder(query: URLSearchParams): SessionOrder {
  const text = single(query, "sort") ?? "cost";
  const order = SESSION_ORDERS.find((name) => name === text);
  if (order) return order;
  throw expectation("sort", `one of ${SESSION_ORDERS.join(", ")}`, text);
}

/** The top sessions by their selected turns. Two services that use one session id have a session each. */
export async function listSessions(
  data: Dataset,
  selection: Selection,
  order: SessionOrder,
  limit: number,
): Promise<SessionList> {
  const answer = await data.engine.query<Row>(sql`
    SELECT *, (count() OVER (), countIf(broken > 0) OVER (), sum(turns) OVER ()) AS total
    FROM (SELECT service, session, ${SESSION_SUMS} FROM ${sessionRows(data, selection)} GROUP BY service, session)
    ORDER BY ${RANKS[order]} DESC, service, session LIMIT ${limit}`);
  const [sessions, with_broken_turns, turns] = answer.data[0]?.total ?? [0, 0, 0];
  return {
    total: { sessions, with_broken_turns, turns },
    sessions: answer.data.map((row) => ({ service: row.service, session: row.session, ...sessionFigures(row) })),
  };
}
