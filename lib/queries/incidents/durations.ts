import { matching } from "@/lib/store/filters";
import { IS_TURN } from "@/lib/store/rollups/turn-facts";
import { allOf, during, sql } from "@/lib/store/sql";
import type { Dataset, Selection } from "../dataset";

/** How long the judged calls that say so took, in milliseconds. */
export interface Durations {
  turns: number;
  median: number;
  p95: number;
}

export async function durations(data: Dataset, selection: Selection): Promise<Durations | null> {
  // The weighted form counts each distinct value, so its memory does not grow with the turns.
  const answer = await data.engine.query<{ turns: number; quantiles: [number, number] }>(sql`
    SELECT count() AS turns, quantilesExactWeighted(0.5, 0.95)(assumeNotNull(duration_ms), 1) AS quantiles
    FROM turns FINAL
    WHERE ${allOf([during(selection), IS_TURN, sql`judged AND duration_ms IS NOT NULL`, matching(selection.filters)])}`);
  const [row] = answer.data;
  return row?.turns ? { turns: row.turns, median: row.quantiles[0], p95: row.quantiles[1] } : null;
}
