import type { Engine } from "@/lib/store/engine";
import { EPOCH_MS, sql } from "@/lib/store/sql";
import { DAY } from "@/lib/time/units";

export interface EventDay {
  from: number;
  /** Changes with any write to the day's startups, configs, compactions or markers. */
  fingerprint: string;
}

export async function fingerprintEvents(engine: Engine): Promise<EventDay[]> {
  const { data } = await engine.query<EventDay>(sql`
    SELECT intDiv(${EPOCH_MS}, ${DAY}) * ${DAY} AS day, day AS "from", toString(sum(intHash64(revision))) AS fingerprint
    FROM events GROUP BY day ORDER BY day`);
  return data.map(({ from, fingerprint }) => ({ from, fingerprint }));
}
