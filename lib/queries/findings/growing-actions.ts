import { CHAIN } from "@/lib/store/rollups/symptoms";
import { EPOCH_MS, sql } from "@/lib/store/sql";
import type { Dataset } from "../dataset";
import { amongLeads, type Candidate, chainHash, type Stretch } from "./chain-turns";
import type { Timeline } from "./timeline";

/** Within these sessions, the user actions whose last request is `factor` times their first. */
export async function growingActions(
  data: Dataset,
  timeline: Timeline,
  sessions: readonly Candidate[],
  factor: number,
): Promise<(Stretch & { request_id: string })[]> {
  if (sessions.length === 0) return [];
  const answer = await data.engine.query<Stretch & { request_id: string }>(sql`
    SELECT ${chainHash(CHAIN)} AS chain, request_id, min(${EPOCH_MS}) AS "from", max(${EPOCH_MS}) + 1 AS "to",
      argMax(request_bytes, (ts, request_bytes)) / argMin(request_bytes, (ts, request_bytes)) AS score
    FROM turns FINAL WHERE ${amongLeads(timeline, sessions)} AND request_id != '' AND request_bytes > 0
    GROUP BY chain, request_id, route, model HAVING score >= ${factor}`);
  return answer.data;
}
