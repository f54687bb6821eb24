import type { Engine } from "@/lib/store/engine";
import { matching } from "@/lib/store/filters";
import { IS_RECORD } from "@/lib/store/rollups/turn-facts";
import { EPOCH_MS, instant, sql } from "@/lib/store/sql";
import { DAY, MINUTE } from "@/lib/time/units";
import { ARRIVAL_MS } from "./ingest-lag";

const MOST_CLOCKS = 20;

/** Clocks that are in order differ by less. */
const LEAST_AHEAD = 2 * MINUTE;

/** A turn is looked at until this long after the time that it bears, which keeps the read short. */
const LINGERS = 15 * MINUTE;

/** A sender that dates its turns later than they arrive. One that is behind cannot be told from a slow shipper. */
export interface FastClock {
  service: string;
  /** "" where the turns name none. */
  instance: string;
  /** The most that a turn was ahead, since a delay on the way only hides some of it. */
  ahead_ms: number;
  turns: number;
  last_arrival: number;
}

/** Among the turns that arrived in the last day, furthest ahead first. With no `services`, among all. */
export async function findFastClocks(engine: Engine, services: readonly string[], now: number): Promise<FastClock[]> {
  const ahead = sql`${EPOCH_MS} - ${ARRIVAL_MS}`;
  const answer = await engine.query<FastClock>(sql`
    SELECT service, instance, max(${ahead}) AS ahead_ms, count() AS turns, max(${ARRIVAL_MS}) AS last_arrival
    FROM turns FINAL
    WHERE ts >= ${instant(now - LINGERS)} AND ${ahead} >= ${LEAST_AHEAD} AND ${ARRIVAL_MS} >= ${now - DAY} AND ${IS_RECORD}
      AND ${matching(services.length > 0 ? { service: services } : {})}
    GROUP BY service, instance ORDER BY ahead_ms DESC, service, instance LIMIT ${MOST_CLOCKS}`);
  return answer.data;
}
