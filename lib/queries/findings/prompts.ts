import { LENGTH_SLACK, PROMPTS } from "@/lib/store/rollups/prompts";
import { merged } from "@/lib/store/rollups/rollup";
import { rowsOf } from "@/lib/store/rollups/rows";
import { aliased, isAmong, sql } from "@/lib/store/sql";
import { DAY } from "@/lib/time/units";
import type { Dataset } from "../dataset";
import { type ByService, limitSql } from "./by-service";
import { bucketIndexes, bucketStart, type Timeline } from "./timeline";

/** By chance a size has a fifth of the prompts that are within `LENGTH_SLACK` of its round number. */
const PILED = 0.6;

/** The prompts of one place and bucket that had one round size. At size 0, all the rest. */
export interface SizedPrompts extends Record<(typeof SIZE_SUMS)[number], number> {
  place: number;
  bucket: number;
  round_size: number;
}

const SIZE_SUMS = ["sized", "tokens", "bytes", "least_bytes", "most_bytes", "first_ts", "last_ts"] as const;

/** The round sizes at which a place's prompts pile up, on one day or on all, though their requests differ in bytes. */
async function findPiles(
  data: Dataset,
  timeline: Timeline,
  limits: ByService<{ least_turns: number; clipped_growth: number }>,
): Promise<{ service: string; place: number; round_size: number }[]> {
  const sums = ["sized", "least_bytes", "most_bytes"];
  const answer = await data.engine.query<{ service: string; place: number; round_size: number }>(sql`
    SELECT DISTINCT service, place, round_size FROM (
      SELECT service, place, round_size, ${aliased(merged(PROMPTS, sums))},
        sum(sum(sized)) OVER (PARTITION BY place, day, intDiv(round_size + ${LENGTH_SLACK}, 8)) AS nearby
      FROM ${rowsOf(data, PROMPTS, timeline, ["service", "place", "round_size", ...sums])}
      ARRAY JOIN [0, intDiv(at, ${DAY})] AS day WHERE round_size > 0 GROUP BY service, place, day, round_size)
    WHERE sized >= ${limitSql(limits, "least_turns")} AND sized >= ${PILED} * nearby
      AND most_bytes >= ${limitSql(limits, "clipped_growth")} * least_bytes`);
  return answer.data;
}

/** The prompts in those piles and, to compare them with, the other prompts of their places. */
export async function piledPrompts(
  data: Dataset,
  timeline: Timeline,
  limits: Parameters<typeof findPiles>[2],
): Promise<SizedPrompts[]> {
  const piles = await findPiles(data, timeline, limits);
  if (piles.length === 0) return [];
  const scope = {
    ...timeline,
    filters: { ...timeline.filters, service: [...new Set(piles.map(({ service }) => service))] },
  };
  const wanted = piles.flatMap(({ place, round_size }) => [0, round_size].map((size) => [place, size]));
  const answer = await data.engine.query<SizedPrompts>(sql`
    SELECT place, round_size, ${bucketStart(timeline, sql`at`)} AS bucket, ${aliased(merged(PROMPTS, SIZE_SUMS))}
    FROM ${rowsOf(data, PROMPTS, scope, ["place", "round_size", ...SIZE_SUMS], { buckets: timeline.starts })}
    WHERE ${isAmong(["place", "round_size"], wanted)} GROUP BY place, round_size, bucket ORDER BY place, round_size, bucket`);
  const indexOf = bucketIndexes(timeline);
  return answer.data.map((row) => ({ ...row, bucket: indexOf(row.bucket) }));
}

/** A cache from which less than this share of what was written is read back counts as never read. */
const NEXT_TO_NOTHING = 0.05;

/** What one place wrote to the prompt cache in one bucket. */
export interface CacheWrites extends Record<(typeof WRITE_SUMS)[number], number> {
  place: number;
  bucket: number;
}

const WRITE_SUMS = ["written", "read", "write_only_turns", "sessionless_writes", "first_ts", "last_ts"] as const;

/** The buckets in which a place wrote to the cache and read next to nothing from it. */
export async function unreadWrites(data: Dataset, timeline: Timeline): Promise<CacheWrites[]> {
  const answer = await data.engine.query<CacheWrites>(sql`
    SELECT * FROM (
      SELECT place, ${bucketStart(timeline, sql`at`)} AS bucket, ${aliased(merged(PROMPTS, WRITE_SUMS))}
      FROM ${rowsOf(data, PROMPTS, timeline, ["place", ...WRITE_SUMS], { buckets: timeline.starts })}
      WHERE written + read > 0 GROUP BY place, bucket)
    WHERE write_only_turns > 0 AND read <= ${NEXT_TO_NOTHING} * written ORDER BY place, bucket`);
  const indexOf = bucketIndexes(timeline);
  return answer.data.map((row) => ({ ...row, bucket: indexOf(row.bucket) }));
}
