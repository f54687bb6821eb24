import { allOf, during, EPOCH_MS, type Sql, sql } from "@/lib/store/sql";
import type { Span } from "@/lib/time/units";
import type { Dataset } from "../dataset";

const MOST_SERVICES = 20;

/** A session, and a span that holds all its turns. */
export interface SessionPlace extends Span {
  service: string;
  session: string;
}

/** Finds the id in each service that uses it, over all time, the latest first. */
export async function locateSession(data: Dataset, session: string, service?: string): Promise<SessionPlace[]> {
  // Without FINAL the index alone finds the rows. A replaced one can only widen the span.
  const answer = await data.engine.query<SessionPlace>(sql`
    SELECT service, session, min(${EPOCH_MS}) AS from, max(${EPOCH_MS}) + 1 AS to FROM turns
    WHERE ${allOf([sql`session = ${session}`, service !== undefined && sql`service = ${service}`])}
    GROUP BY service, session ORDER BY to DESC, service LIMIT ${MOST_SERVICES}`);
  return answer.data;
}

export function inSession(place: SessionPlace): Sql {
  return sql`${during(place)} AND service = ${place.service} AND session = ${place.session}`;
}
