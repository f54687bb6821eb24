import type { Place } from "@/lib/records/declarations";
import { entriesOf } from "@/lib/records/dimensions";
import { TOTALS } from "@/lib/store/rollups/definitions";
import { rowsOf } from "@/lib/store/rollups/rows";
import { chainHash } from "@/lib/store/rollups/session-signs";
import { CONFIRMED_MS, PLACE_HASH } from "@/lib/store/rollups/symptoms";
import { allOf, during, EPOCH_MS, identifier, type Sql, sql } from "@/lib/store/sql";
import { DAY, HOUR } from "@/lib/time/units";
import type { Dataset } from "../dataset";
import { type ByService, limitSql } from "./by-service";
import { readShortlists, type Shortlist } from "./candidates";
import { CLOCK_SLACK, PLACE_FIELDS } from "./series";
import { bucketIndexes, bucketStart, type Timeline } from "./timeline";

/** Of each sort, at each place and on each day. */
const MOST_COMPACTIONS = 5000;
const NAMED: readonly string[] = ["env", "service", "route", "model", "provider", "instance", "version", "session"];

/** Three compactions further apart than this are not taken to be within a few turns. */
const CLOSE = 2 * HOUR;

/** A turn or so comes between two compactions even when they are too frequent, and many more when they are not. */
const TURNS_PER_COMPACTION = 20;

/** A compaction is weak if it frees less than the share, and may be early if it comes below the size. */
export type CompactionLimits = ByService<{ weak_compaction_share: number; early_below: number }>;

/** Those of the range and of the day before it. */
function selectCompactions({ range, filters }: Timeline, limits: CompactionLimits): Sql {
  // A compaction that does not name a field passes a filter on it. One on a field that none can name passes none.
  const selected = entriesOf(filters).map(([name, values]) =>
    NAMED.includes(name) ? sql`${identifier(name)} IN ${name === "session" ? values : [...values, ""]}` : sql`0`,
  );
  return sql`(
    SELECT ${EPOCH_MS} AS time, ${CONFIRMED_MS} AS confirmed, id, env, service, route, model, instance, version, session,
      ${PLACE_HASH} AS place, tokens_before AS before, tokens_after AS after,
      toBool(ifNull(after > (1 - ${limitSql(limits, "weak_compaction_share")}) * before, 0)) AS weak,
      toBool(ifNull(before > 0 AND before < ${limitSql(limits, "early_below")}, 0)) AS low
    FROM events FINAL
    WHERE ${allOf([sql`type = 'compaction'`, during({ from: range.from - DAY, to: range.to }), ...selected])})`;
}

/** The compactions of one place and bucket, but for those dated in the future. */
export interface CompactionCount extends Omit<Place, "instance" | "version"> {
  place: number;
  bucket: number;
  compactions: number;
  /** Those that give `tokens_before`, and those that give `tokens_after` too. */
  sized: number;
  measured: number;
  first_ts: number;
  confirmed_ts: number;
}

export async function countCompactions(
  data: Dataset,
  timeline: Timeline,
  limits: CompactionLimits,
  now: number,
): Promise<CompactionCount[]> {
  const isPast = sql`time <= ${now + CLOCK_SLACK}`;
  const answer = await data.engine.query<CompactionCount>(sql`
    SELECT place, env, service, route, model, ${bucketStart(timeline, sql`time`)} AS bucket, countIf(${isPast}) AS compactions,
      countIf(${isPast} AND before IS NOT NULL) AS sized, countIf(${isPast} AND before + after IS NOT NULL) AS measured,
      minIf(time, ${isPast}) AS first_ts, maxIf(confirmed, ${isPast}) AS confirmed_ts
    FROM ${selectCompactions(timeline, limits)} GROUP BY place, env, service, route, model, bucket ORDER BY place, bucket`);
  const indexOf = bucketIndexes(timeline);
  return answer.data.map((row) => ({ ...row, bucket: indexOf(row.bucket) }));
}

export interface Compaction extends Pick<Place, "instance" | "version"> {
  place: number;
  time: number;
  session: string;
  before: number;
  after: number | null;
  weak: boolean;
  /** It came below `early_below`. */
  low: boolean;
  /** Counts all the compactions of its place, in order. */
  ordinal: number;
  /** Set on the oldest that was read, if more of its sort came that day: the time of the first. */
  unread_from: number | null;
}

/** The compactions that are weak or may be early, oldest first. */
export async function doubtfulCompactions(
  data: Dataset,
  timeline: Timeline,
  limits: CompactionLimits,
): Promise<Compaction[]> {
  const answer = await data.engine.query<Compaction>(sql`
    SELECT place, time, instance, version, session, before, after, weak, low, ordinal,
      if(age = ${MOST_COMPACTIONS} AND alike > age, earliest, NULL) AS unread_from
    FROM (
      SELECT *, row_number() OVER day AS age, count() OVER day AS alike, min(time) OVER day AS earliest
      FROM (SELECT *, row_number() OVER (PARTITION BY place ORDER BY time, id) AS ordinal FROM ${selectCompactions(timeline, limits)})
      WHERE weak OR low
      WINDOW day AS (PARTITION BY place, weak, low, intDiv(time, ${DAY}) ORDER BY ordinal DESC
        ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING))
    WHERE age <= ${MOST_COMPACTIONS} ORDER BY time, ordinal`);
  return answer.data;
}

/** A compaction, with the time of its session's last but one. Sizes are 0 where unknown. */
export type ThirdCompaction = [since: number, time: number, before: number, after: number];

/** The sessions that were compacted three times in a short while. Only their turns can tell how many came between. */
export async function closeCompactions(
  data: Dataset,
  timeline: Timeline,
  limits: CompactionLimits,
  now: number,
): Promise<Shortlist<ThirdCompaction[]>> {
  const rows = sql`(
    SELECT 'close' AS sign, chain, place, min(since) AS "from", max(time) + 1 AS "to", max(since - time) AS score,
      ${TURNS_PER_COMPACTION} * (count() + 1) AS turns,
      arraySort(groupArray([since, time, toInt64(ifNull(before, 0)), toInt64(ifNull(after, 0))])) AS details
    FROM (
      SELECT ${chainHash(sql`session`)} AS chain, place, time, before, after,
        lagInFrame(time, 2) OVER (PARTITION BY chain ORDER BY time) AS since
      FROM ${selectCompactions(timeline, limits)} WHERE session != '')
    WHERE time - since <= ${CLOSE} AND time >= ${timeline.range.from} GROUP BY chain, place)`;
  return (await readShortlists<ThirdCompaction[]>(data, rows, now))("close");
}

/** How many judged turns wrote a summary, in each bucket of each place of these services. */
export async function countSummaries(
  data: Dataset,
  timeline: Timeline,
  service: readonly string[],
): Promise<Map<number, number[]>> {
  const counts = new Map<number, number[]>();
  if (service.length === 0) return counts;
  const scope = { ...timeline, filters: { ...timeline.filters, service, purpose: ["compaction"] } };
  const answer = await data.engine.query<{ place: number; bucket: number; turns: number }>(sql`
    SELECT ${PLACE_HASH} AS place, ${bucketStart(timeline, sql`at`)} AS bucket, sum(turns) AS turns
    FROM ${rowsOf(data, TOTALS, scope, [...PLACE_FIELDS, "judged", "turns"], { buckets: timeline.starts })}
    WHERE judged GROUP BY place, bucket`);
  const indexOf = bucketIndexes(timeline);
  for (const { place, bucket, turns } of answer.data) {
    const series = counts.get(place) ?? timeline.starts.map(() => 0);
    series[indexOf(bucket)] = turns;
    counts.set(place, series);
  }
  return counts;
}
