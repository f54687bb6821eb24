import { filtersCovering } from "@/lib/records/dimensions";
import { merged } from "@/lib/store/rollups/rollup";
import { rowsOf } from "@/lib/store/rollups/rows";
import { SESSION_SIGNS } from "@/lib/store/rollups/session-signs";
import { aliased, type Sql, sql } from "@/lib/store/sql";
import { DAY, floorTo } from "@/lib/time/units";
import type { Dataset } from "../dataset";
import { PLACE_FIELDS, type PlaceSeries } from "./series";
import { BEGAN, beganHeavy, HAS_START, type SignLimits } from "./session-signs";
import { bucketIndexes, bucketStart, PAST, type Timeline } from "./timeline";

/** Where a place has more turns a day than this, a fixed share of its sessions stands for all. */
const MOST_DAILY_TURNS = 20_000;

/** How many sessions each sampled one stands for. As a power of two, it seldom changes with the traffic. */
export function chooseSampling({ starts }: Timeline, { series }: PlaceSeries): number {
  const days = new Map<number, number>();
  for (const [bucket, start] of starts.entries()) {
    days.set(floorTo(start, DAY), (days.get(floorTo(start, DAY)) ?? 0) + (series.turns[bucket] ?? 0));
  }
  return 2 ** Math.ceil(Math.log2(Math.max(MOST_DAILY_TURNS, ...days.values()) / MOST_DAILY_TURNS));
}

function sampleSessions(
  data: Dataset,
  timeline: Timeline,
  places: readonly PlaceSeries[],
  sums: readonly string[],
): Sql {
  const filters = {
    ...timeline.filters,
    ...filtersCovering(
      places.map(({ place }) => place),
      PLACE_FIELDS,
    ),
  };
  const [keys, steps] = [places.map(({ key }) => key), places.map((place) => chooseSampling(timeline, place))];
  const step = sql`transform(place, CAST(${keys}, 'Array(UInt64)'), CAST(${steps}, 'Array(UInt64)'), toUInt64(1))`;
  return sql`(
    SELECT place, any(service) AS service, ${aliased(merged(SESSION_SIGNS, sums))}
    FROM ${rowsOf(data, SESSION_SIGNS, { ...timeline, filters }, ["service", "place", "chain", ...sums])}
    WHERE place IN ${keys} AND bitAnd(chain, ${step} - 1) = 0 GROUP BY place, chain)`;
}

/** The sessions that began at one place on a day, or in the week before it. */
export interface Peers {
  place: number;
  /** Counted from the epoch. */
  day: number;
  sessions: number;
  /** Upper quartiles per session. */
  usual_calls: number;
  usual_tokens: number;
  usual_usd: number;
}

export async function sessionPeers(
  data: Dataset,
  timeline: Timeline,
  places: readonly PlaceSeries[],
): Promise<Peers[]> {
  if (places.length === 0) return [];
  const answer = await data.engine.query<Peers>(sql`
    SELECT place, day, count() AS sessions, quantileExact(0.75)(tool_turns) AS usual_calls,
      quantileExact(0.75)(tokens) AS usual_tokens, quantileExact(0.75)(reported_usd) AS usual_usd
    FROM ${sampleSessions(data, timeline, places, ["opening", "tool_turns", "tokens", "reported_usd"])}
    ARRAY JOIN range(intDiv(${BEGAN}, ${DAY}), intDiv(${BEGAN}, ${DAY}) + ${PAST / DAY + 1}) AS day
    WHERE day >= ${Math.floor(timeline.range.from / DAY) - 1} GROUP BY place, day`);
  return answer.data;
}

/** The sampled sessions that began in one bucket, with a known window, and went on. */
export interface Starts {
  place: number;
  bucket: number;
  starts: number;
  heavy: number;
}

export async function sessionStarts(
  data: Dataset,
  timeline: Timeline,
  places: readonly PlaceSeries[],
  limits: SignLimits,
): Promise<Starts[]> {
  if (places.length === 0) return [];
  const answer = await data.engine.query<Starts>(sql`
    SELECT place, ${bucketStart(timeline, BEGAN)} AS bucket, count() AS starts, countIf(${beganHeavy(limits)}) AS heavy
    FROM ${sampleSessions(data, timeline, places, ["opening", "steps"])} WHERE ${HAS_START} GROUP BY place, bucket ORDER BY bucket`);
  const indexOf = bucketIndexes(timeline);
  return answer.data.map((row) => ({ ...row, bucket: indexOf(row.bucket) }));
}
