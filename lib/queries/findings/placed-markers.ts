import { during, EPOCH_MS, sql } from "@/lib/store/sql";
import type { Span } from "@/lib/time/units";
import type { Dataset } from "../dataset";

const MOST_PER_SERVICE = 1000;

export interface PlacedMarker {
  ts: number;
  title: string;
  env: string;
  service: string;
  route: string;
}

/** The markers of every service, newest first. */
export async function placedMarkers(data: Dataset, span: Span): Promise<PlacedMarker[]> {
  const answer = await data.engine.query<PlacedMarker>(sql`
    SELECT ${EPOCH_MS} AS ts, title, env, service, route FROM events FINAL
    WHERE type = 'marker' AND ${during(span)} ORDER BY ts DESC LIMIT ${MOST_PER_SERVICE} BY service`);
  return answer.data;
}
