import { rowsOf } from "@/lib/store/rollups/rows";
import { TRAFFIC } from "@/lib/store/rollups/symptoms";
import { sql } from "@/lib/store/sql";
import { HOUR, MINUTE, type Span } from "@/lib/time/units";
import type { Dataset, Selection } from "../dataset";
import { type ByService, limitSql } from "./by-service";
import { hull } from "./spans";
import { multiples } from "./timeline";

const QUARTER = 15 * MINUTE;

/** Two quarter hours whose turns are ahead by amounts this close come from one clock that is running. */
const SAME_CLOCK = 2 * MINUTE;

/** In a steady hour, no quarter has less than this part of its turns. */
const STEADY_SHARE = 1 / 16;

/** A time in which a service sent nothing, after an hour of live and steady turns. */
export interface Gap extends Span {
  env: string;
  service: string;
  /** Turns in that hour. */
  pace: number;
  /** Nothing had come by `end`, so it runs to that. */
  open: boolean;
}

/**
 * Times are those at which turns were made, which is never after they arrived. So a service whose clock runs ahead is
 * heard when it sends, and a stray turn or a batch that is dated in the future is not heard at all.
 */
export async function findGaps(
  data: Dataset,
  selection: Selection,
  end: number,
  limits: ByService<{ silent_minutes: number }>,
): Promise<Gap[]> {
  const names = ["env", "service", "live", "first_ts", "last_ts", "confirmed_ts"];
  const rows = rowsOf(data, TRAFFIC, selection, names, { buckets: multiples(QUARTER, selection) });
  const inOrder = sql`PARTITION BY env, service ORDER BY quarter`;
  const quarters = sql`(
    SELECT env, service, toInt32(intDiv(at, ${QUARTER})) AS quarter, sum(live) AS live, min(first_ts) AS opened,
      max(confirmed_ts) AS heard, max(last_ts) - heard AS ahead
    FROM ${rows} GROUP BY env, service, quarter)`;
  const heard = sql`(
    SELECT env, service, quarter, live, heard, opened - if(is_running, ahead, 0) AS opening FROM (
      SELECT *, least(abs(ahead - lagInFrame(ahead) OVER around), abs(ahead - leadInFrame(ahead) OVER around)) <= ${SAME_CLOCK} AS is_running
      FROM ${quarters} WINDOW around AS (${inOrder} ROWS BETWEEN 1 PRECEDING AND 1 FOLLOWING))
    WHERE is_running OR heard >= opened)`;
  const answer = await data.engine.query<Gap>(sql`
    SELECT env, service, since AS "from", if(open, ${end}, next) AS "to", pace, toBool(next = 0 OR next > ${end}) AS open FROM (
      SELECT env, service, max(heard) OVER soFar AS since, leadInFrame(opening) OVER pair AS next,
        sum(live) OVER hourBefore AS pace, min(live) OVER hourBefore AS slowest, count() OVER hourBefore AS busy
      FROM ${heard}
      WINDOW soFar AS (${inOrder} ROWS UNBOUNDED PRECEDING), pair AS (${inOrder} ROWS BETWEEN CURRENT ROW AND 1 FOLLOWING),
        hourBefore AS (${inOrder} RANGE BETWEEN ${HOUR / QUARTER} PRECEDING AND 1 PRECEDING))
    WHERE "to" - "from" >= ${limitSql(limits, "silent_minutes")} * ${MINUTE}
      AND busy = ${HOUR / QUARTER} AND slowest > 0 AND slowest >= pace * ${STEADY_SHARE}
    ORDER BY env, service, "from"`);
  return answer.data;
}

/** Reads once what it takes to count a service's turns in any of the spans. */
export async function readTurnCounts(
  data: Dataset,
  services: readonly string[],
  spans: readonly Span[],
): Promise<(where: Pick<Gap, "env" | "service">, span: Span) => number> {
  const starts = [...new Set(spans.flatMap(({ from, to }) => [from, to]))].sort((a, b) => a - b);
  const scope = { ...hull(spans), filters: { service: services } };
  const answer = await data.engine.query<{ env: string; service: string; counts: [number[], number[]] }>(sql`
    SELECT env, service, sumMap([roundDown(at, CAST(${starts}, 'Array(Int64)'))], [toUInt64(turns)]) AS counts
    FROM ${rowsOf(data, TRAFFIC, scope, ["env", "service", "turns"], { buckets: starts })} GROUP BY env, service`);
  const byPlace = new Map(answer.data.map(({ env, service, counts }) => [JSON.stringify([env, service]), counts]));
  return ({ env, service }, { from, to }) => {
    const [buckets = [], turns = []] = byPlace.get(JSON.stringify([env, service])) ?? [];
    return buckets.reduce((total, start, at) => total + (start >= from && start < to ? (turns[at] ?? 0) : 0), 0);
  };
}
