import { chainHash } from "@/lib/store/rollups/session-signs";
import { CHAIN, PLACE_HASH } from "@/lib/store/rollups/symptoms";
import { EPOCH_MS, sql } from "@/lib/store/sql";
import type { Dataset } from "../dataset";
import { type ByService, limitSql } from "./by-service";
import type { ChainSpan } from "./candidates";
import { inChains } from "./chain-turns";
import type { Timeline } from "./timeline";

export interface GrowingAction extends ChainSpan {
  place: number;
  request_id: string;
}

/** Within these sessions, the user actions whose last request is `action_growth` times their first. */
export async function growingActions(
  data: Dataset,
  timeline: Timeline,
  sessions: readonly ChainSpan[],
  limits: ByService<{ action_growth: number }>,
): Promise<GrowingAction[]> {
  if (sessions.length === 0) return [];
  const answer = await data.engine.query<GrowingAction>(sql`
    SELECT ${chainHash(CHAIN)} AS chain, ${PLACE_HASH} AS place, request_id, min(${EPOCH_MS}) AS "from", max(${EPOCH_MS}) + 1 AS "to"
    FROM turns FINAL WHERE ${inChains(timeline, sessions)} AND request_id != '' AND request_bytes > 0
    GROUP BY chain, place, request_id
    HAVING argMax(request_bytes, (ts, request_bytes)) >= any(${limitSql(limits, "action_growth")}) * argMin(request_bytes, (ts, request_bytes))`);
  return answer.data;
}
