import type { Place } from "@/lib/records/declarations";
import { entriesOf } from "@/lib/records/dimensions";
import { PLACE_HASH } from "@/lib/store/rollups/symptoms";
import { allOf, during, EPOCH_MS, identifier, sql } from "@/lib/store/sql";
import { HOUR } from "@/lib/time/units";
import type { Dataset } from "../dataset";
import { chainHash } from "./chain-turns";
import type { Timeline } from "./timeline";

/** Of each sort at each place. */
export const MOST_COMPACTIONS = 200;
const NAMED: readonly string[] = ["env", "service", "route", "model", "provider", "instance", "version", "session"];

/** Three compactions further apart than this are not taken to be within a few turns. */
const CLOSE = 2 * HOUR;

export interface Compaction extends Place {
  ts: number;
  session: string;
  place: number;
  chain: number;
  before: number | null;
  after: number | null;
  weak: boolean;
  /** The time of the session's last compaction but one, if that was recent. */
  third_since: number | null;
  /** All the compactions in range at its place. */
  of: number;
}

/** The compactions that may be early, weak or too frequent, oldest first. */
export async function doubtfulCompactions(
  data: Dataset,
  { range, filters }: Timeline,
  limits: { early_compaction_share: number; weak_compaction_share: number },
): Promise<Compaction[]> {
  // A compaction that does not name a field passes a filter on it. One on a field that none can name passes none.
  const selected = entriesOf(filters).map(([name, values]) =>
    NAMED.includes(name) ? sql`${identifier(name)} IN ${name === "session" ? values : [...values, ""]}` : sql`0`,
  );
  const answer = await data.engine.query<Compaction>(sql`
    SELECT * EXCEPT (earlier, declaring, widest), if(session != '' AND ts - earlier <= ${CLOSE}, earlier, NULL) AS third_since
    FROM (
      SELECT ${EPOCH_MS} AS ts, env, service, route, model, instance, version, session, ${chainHash(sql`session`)} AS chain,
        ${PLACE_HASH} AS place,
        tokens_before AS before, tokens_after AS after,
        toBool(ifNull(tokens_after > (1 - ${limits.weak_compaction_share}) * tokens_before, 0)) AS weak,
        lagInFrame(${EPOCH_MS}, 2) OVER (PARTITION BY service, session ORDER BY ts) AS earlier,
        count() OVER (PARTITION BY ${PLACE_HASH}) AS "of"
      FROM events FINAL WHERE ${allOf([sql`type = 'compaction'`, during(range), ...selected])}
    ) AS compactions LEFT JOIN (
      SELECT service AS declaring, max(context_window) AS widest FROM events WHERE type = 'startup' GROUP BY service
    ) AS startups ON service = declaring
    WHERE weak OR third_since IS NOT NULL OR ifNull(before < ${limits.early_compaction_share} * widest, 1)
    ORDER BY ts DESC LIMIT ${MOST_COMPACTIONS} BY place, weak, isNull(third_since)`);
  return answer.data.reverse();
}
