import { matching } from "@/lib/store/filters";
import { PLACE_HASH } from "@/lib/store/rollups/symptoms";
import { IS_REMAINDER, IS_TURN, PROMPT_TOKENS } from "@/lib/store/rollups/turn-facts";
import { allOf, anyOf, during, EPOCH_MS, sql } from "@/lib/store/sql";
import { MINUTE, type Span } from "@/lib/time/units";
import type { Dataset } from "../dataset";
import { union } from "./spans";
import { bucketIndexes, bucketStart, type Timeline } from "./timeline";

/** The shortest time for which providers keep a prompt cached. */
export const CACHE_LIFE = 5 * MINUTE;

/** A context that shrank below this share of the last was compacted. */
const COMPACTED = 0.9;

export interface WarmTurns {
  place: number;
  bucket: number;
  version: string;
  turns: number;
  input: number;
  cached: number;
  /** Those that read nothing, though the turn before them had written to the cache. */
  missed: number;
}

/** The turns that should have hit the cache: not a session's first, nor after a compaction, a model switch or a pause. */
export async function warmTurns(
  data: Dataset,
  timeline: Timeline,
  services: readonly string[],
  spans: readonly Span[],
): Promise<WarmTurns[]> {
  if (spans.length === 0) return [];
  // Turns on other routes and models come between those of a session, so those filters wait.
  const filters = { ...timeline.filters, service: services, route: undefined, model: undefined };
  const answer = await data.engine.query<WarmTurns>(sql`
    SELECT place, ${bucketStart(timeline, sql`time`)} AS bucket, version, count() AS turns,
      sum(input_tokens) AS input, sum(cache_read_tokens) AS cached, countIf(previous.5 AND cache_read_tokens = 0) AS missed
    FROM (
      SELECT ${PLACE_HASH} AS place, ${EPOCH_MS} AS time, version, input_tokens, cache_read_tokens, cityHash64(provider, model) AS served_by,
        ${PROMPT_TOKENS} AS prompt,
        lagInFrame((${EPOCH_MS}, cityHash64(provider, model), ifNull(${PROMPT_TOKENS}, 0), toUInt8(purpose = 'compaction'),
          ifNull(cache_write_tokens, 0) > 0))
          OVER (PARTITION BY cityHash64(service, session) ORDER BY ts) AS previous
      FROM turns FINAL
      WHERE ${allOf([anyOf(union(spans).map(during)), IS_TURN, sql`session != '' AND outcome != 'error' AND NOT ${IS_REMAINDER}`, matching(filters)])})
    WHERE cache_read_tokens IS NOT NULL AND time - previous.1 <= ${CACHE_LIFE} AND previous.2 = served_by
      AND prompt >= ${COMPACTED} * previous.3 AND NOT previous.4
    GROUP BY place, bucket, version ORDER BY place, bucket, version`);
  const indexOf = bucketIndexes(timeline);
  return answer.data.map((row) => ({ ...row, bucket: indexOf(row.bucket) }));
}
