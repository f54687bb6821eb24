import type { Filters } from "@/lib/records/dimensions";
import { matching } from "@/lib/store/filters";
import { TOTALS } from "@/lib/store/rollups/definitions";
import { rowsOf } from "@/lib/store/rollups/rows";
import { IS_RETRY, IS_TURN } from "@/lib/store/rollups/turn-facts";
import { allOf, during, EPOCH_MS, sql } from "@/lib/store/sql";
import { HOUR } from "@/lib/time/units";
import type { Dataset } from "../dataset";
import { CLOCK_SLACK } from "../findings/series";

/** Enough that a canary does not pass for the rest, and few enough that a deploy shows at once. */
const LATEST_TURNS = 15;

/**
 * The cap that most of the latest first attempts were sent with, even if the range has ended. Null if they were sent
 * with none. A retry is left out, since it often has a higher one.
 */
export async function capInUse(data: Dataset, filters: Filters, from: number): Promise<number | null> {
  const rows = rowsOf(data, TOTALS, { from, to: Date.now() + CLOCK_SLACK, filters }, ["judged", "retry", "last_ts"]);
  const latest = await data.engine.query<{ last: number }>(
    sql`SELECT max(last_ts) AS last FROM ${rows} WHERE judged AND NOT retry`,
  );
  const last = latest.data[0]?.last;
  if (!last) return null;
  const lastHour = during({ from: Math.max(0, last - HOUR), to: last + 1 });
  const answer = await data.engine.query<{ cap: number | null }>(sql`
    SELECT cap FROM (
      SELECT max_output_tokens AS cap, ${EPOCH_MS} AS at FROM turns FINAL
      WHERE ${allOf([lastHour, IS_TURN, sql`judged AND NOT (${IS_RETRY})`, matching(filters)])}
      ORDER BY at DESC, id LIMIT ${LATEST_TURNS})
    GROUP BY cap ORDER BY count() DESC, max(at) DESC, cap LIMIT 1`);
  return answer.data[0]?.cap ?? null;
}
