import { UNRATED_PURPOSES } from "@/lib/records/outcome";
import { TOTALS } from "@/lib/store/rollups/definitions";
import { rowsOf } from "@/lib/store/rollups/rows";
import { sql } from "@/lib/store/sql";
import type { Dataset } from "../dataset";
import { bucketStart, type Timeline } from "./timeline";

export interface UnknownReason {
  env: string;
  service: string;
  /** The start of its bucket. */
  bucket: number;
  /** "" where none was sent. */
  stop_reason: string;
  turns: number;
}

/** The turns that would be in the rates if their stop reason were known. */
export async function readUnknownReasons(data: Dataset, timeline: Timeline): Promise<UnknownReason[]> {
  const names = ["env", "service", "stop_reason", "outcome", "purpose", "turns"];
  const answer = await data.engine.query<UnknownReason>(sql`
    SELECT env, service, ${bucketStart(timeline, sql`at`)} AS bucket, stop_reason, sum(turns) AS turns
    FROM ${rowsOf(data, TOTALS, timeline, names, { buckets: timeline.starts })}
    WHERE outcome = 'unknown' AND purpose NOT IN ${UNRATED_PURPOSES} GROUP BY env, service, bucket, stop_reason`);
  return answer.data;
}
