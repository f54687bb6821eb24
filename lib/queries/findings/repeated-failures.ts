import { BROKEN_OUTCOMES, type Outcome } from "@/lib/records/outcome";
import { rowsOf } from "@/lib/store/rollups/rows";
import { chainHash } from "@/lib/store/rollups/session-signs";
import { FAULTS } from "@/lib/store/rollups/symptoms";
import { sql } from "@/lib/store/sql";
import { MINUTE } from "@/lib/time/units";
import type { Dataset } from "../dataset";
import { type ByService, limitSql } from "./by-service";
import { readShortlists, type Shortlist } from "./candidates";
import { withLookBack } from "./session-signs";
import type { Timeline } from "./timeline";

export const FAILED_OUTCOMES: readonly Outcome[] = ["error", ...BROKEN_OUTCOMES];

/** A client that backs off has tried again within this long, so a chain is read as far past its last failure. */
export const LONGEST_BACK_OFF = 2 * MINUTE;

/** The chains with several failures of one size, or of none. Only their turns can tell whether those came in a row. */
export async function repeatedFailures(
  data: Dataset,
  { range, filters }: Timeline,
  limits: ByService<{ futile_turns: number }>,
  now: number,
): Promise<Shortlist> {
  const names = ["service", "place", "chain", "time", "outcome", "input", "bytes", "cap", "turns"];
  const least = sql`any(${limitSql(limits, "futile_turns")})`;
  const rows = sql`(
    SELECT 'failing' AS sign, hash AS chain, place, min(first) AS "from", max(last) + ${LONGEST_BACK_OFF} AS "to",
      sum(failures) AS turns, max(failures) AS score, 0 AS details
    FROM (
      SELECT ${chainHash(sql`chain`)} AS hash, place, min(time) AS first, max(time) AS last, sum(turns) AS failures
      FROM ${rowsOf(data, FAULTS, { ...withLookBack(range), filters }, names)}
      WHERE chain != '' AND outcome IN ${FAILED_OUTCOMES} AND (input + bytes > 0 OR outcome = 'error')
      GROUP BY hash, place, if(input > 0, input, bytes)
      HAVING failures > ${least} OR (failures = ${least} AND argMin(cap, time) = max(cap)))
    GROUP BY hash, place HAVING max(last) >= ${range.from})`;
  return (await readShortlists(data, rows, now))("failing");
}
