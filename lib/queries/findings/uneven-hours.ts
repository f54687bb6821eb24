import type { Filters } from "@/lib/records/dimensions";
import { rowsOf } from "@/lib/store/rollups/rows";
import { FAULTS } from "@/lib/store/rollups/symptoms";
import { sql } from "@/lib/store/sql";
import { HOUR, MINUTE, type Span } from "@/lib/time/units";
import type { Dataset } from "../dataset";

const MOST_HOURS = 48;
const FEWEST_FAULTS = 5;

/** The hours in which most of some place's faults came in one quarter. Taken whole, they would dilute that burst. */
export async function findUnevenHours(data: Dataset, range: Span, filters: Filters): Promise<number[]> {
  const answer = await data.engine.query<{ hour: number }>(sql`
    SELECT hour FROM (
      SELECT quarter - quarter % ${HOUR} AS hour, max(faults) AS most FROM (
        SELECT place, time - time % ${15 * MINUTE} AS quarter, sum(turns) AS faults
        FROM ${rowsOf(data, FAULTS, { ...range, filters }, ["place", "time", "turns"])} GROUP BY place, quarter)
      GROUP BY place, hour HAVING max(faults) >= ${FEWEST_FAULTS} AND max(faults) > 0.6 * sum(faults))
    GROUP BY hour ORDER BY max(most) DESC, hour DESC LIMIT ${MOST_HOURS}`);
  return answer.data.map(({ hour }) => hour);
}
