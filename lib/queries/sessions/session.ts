import { badParameter, Failure } from "@/lib/failure";
import { describeValue, LARGEST_COUNT } from "@/lib/records/values";
import { EPOCH_MS, sql } from "@/lib/store/sql";
import { listed } from "@/lib/text/figures";
import { iso } from "@/lib/time/units";
import type { Dataset } from "../dataset";
import { HIGHEST_LIMIT, single, wholeNumber } from "../parameters";
import { type Call, callsOf } from "./calls";
import { locateSession, type SessionPlace } from "./locate";
import { type SessionSummary, summaryOf } from "./summary";

const CALLS_AT_FIRST = 200;
const MOST_COMPACTIONS = 10_000;

const PARAMETERS: readonly string[] = ["session", "service", "offset", "limit"];

export interface SessionRequest {
  session: string;
  service: string | undefined;
  offset: number;
  limit: number;
}

export interface Compaction {
  ts: string;
  tokens_before: number | null;
  tokens_after: number | null;
}

export interface Session extends SessionSummary {
  service: string;
  session: string;
  compactions: Compaction[];
  calls: Call[];
  /** The `offset` of the calls that follow, if any do. */
  next: number | null;
}

async function compactionsOf(data: Dataset, { service, session }: SessionPlace): Promise<Compaction[]> {
  const answer = await data.engine.query<Omit<Compaction, "ts"> & { ts: number }>(sql`
    SELECT ${EPOCH_MS} AS ts, tokens_before, tokens_after FROM events FINAL
    WHERE type = 'compaction' AND service = ${service} AND session = ${session}
    ORDER BY ts, id LIMIT ${MOST_COMPACTIONS}`);
  return answer.data.map((row) => ({ ...row, ts: iso(row.ts) }));
}

/** Which of a session's calls to list. */
export function readStretch(query: URLSearchParams): Pick<SessionRequest, "offset" | "limit"> {
  return {
    offset: wholeNumber(query, "offset", 0, LARGEST_COUNT) ?? 0,
    limit: wholeNumber(query, "limit", 1, HIGHEST_LIMIT) ?? CALLS_AT_FIRST,
  };
}

export function readSessionRequest(pathId: string, query: URLSearchParams): SessionRequest {
  const unknown = [...query.keys()].find((name) => !PARAMETERS.includes(name));
  if (unknown !== undefined) {
    throw badParameter(unknown.slice(0, 60), `unknown parameter; a session takes ${listed(PARAMETERS)}`);
  }
  // No path can hold the ids "." and "..", so the query may name the session instead.
  return { session: single(query, "session") ?? pathId, service: single(query, "service"), ...readStretch(query) };
}

function noSuchSession({ session, service }: SessionRequest): Failure {
  const where = service === undefined ? "" : ` in service ${describeValue(service)}`;
  return new Failure(404, `No stored turn has the session ${describeValue(session)}${where}.`);
}

/** The whole of one session, whenever it ran. If several services use the id and none is named, their names. */
export async function readSession(data: Dataset, request: SessionRequest): Promise<Session | { services: string[] }> {
  const { offset, limit } = request;
  const [place, ...others] = await locateSession(data, request.session, request.service);
  if (!place) throw noSuchSession(request);
  if (others.length > 0) return { services: [place, ...others].map(({ service }) => service) };

  const [summary, calls, compactions] = await Promise.all([
    summaryOf(data, place),
    callsOf(data, place, offset, limit),
    compactionsOf(data, place),
  ]);
  if (!summary) throw noSuchSession(request);
  const next = offset + limit < summary.turns + summary.readings ? offset + limit : null;
  return { service: place.service, session: place.session, ...summary, compactions, calls, next };
}
