import type { Engine } from "@/lib/store/engine";
import { REFUNDED } from "@/lib/store/revision";
import { IS_RECORD } from "@/lib/store/rollups/turn-facts";
import { askEachShard } from "@/lib/store/shards";
import { EPOCH_MS, sql } from "@/lib/store/sql";
import { iso, MINUTE } from "@/lib/time/units";

const MOST_SERVICES = 100;

/** Room for a ClickHouse server whose clock is behind ours. */
const CLOCK_SLACK = 10 * MINUTE;

export const ARRIVAL_MS = sql`toInt64(intDiv(revision % ${REFUNDED}, 1000))`;

/** How long after their own `ts` turns were stored. Below zero, the sender's clock is ahead. */
export interface Lag {
  turns: number;
  least_ms: number;
  median_ms: number;
  p95_ms: number;
  last_arrival: string;
}

export interface IngestLag {
  /** Null if nothing arrived. */
  total: Lag | null;
  /** Slowest first. */
  services: (Lag & { service: string })[];
}

/** Over the turns that arrived since a time, however old they are. Quantiles are the engine's close estimates. */
export async function ingestLag(engine: Engine, since: number): Promise<IngestLag> {
  const written = await askEachShard<{ day: string }>(
    engine,
    sql`SELECT DISTINCT partition_id AS day FROM system.parts
      WHERE database = currentDatabase() AND table = 'turns' AND active
        AND toUnixTimestamp(modification_time) >= ${Math.floor((since - CLOCK_SLACK) / 1000)}`,
  );
  type Row = Omit<Lag, "last_arrival"> & { service: string; last: number };
  const lag = sql`${ARRIVAL_MS} - ${EPOCH_MS}`;
  const { data, totals } = await engine.query<Row>(sql`
    SELECT service, count() AS turns, max(${ARRIVAL_MS}) AS last, min(${lag}) AS least_ms,
      round(quantileDD(0.005, 0.5)(${lag})) AS median_ms, round(quantileDD(0.005, 0.95)(${lag})) AS p95_ms
    FROM turns WHERE toYYYYMMDD(ts) IN ${written.map(({ day }) => Number(day))} AND ${ARRIVAL_MS} >= ${since} AND ${IS_RECORD}
    GROUP BY service WITH TOTALS ORDER BY median_ms DESC, service LIMIT ${MOST_SERVICES}`);
  const lagOf = ({ service: _, last, ...lags }: Row): Lag => ({ ...lags, last_arrival: iso(last) });
  return {
    total: totals?.turns ? lagOf(totals) : null,
    services: data.map((row) => ({ service: row.service, ...lagOf(row) })),
  };
}
