import { rowsOf } from "@/lib/store/rollups/rows";
import { FAULTS } from "@/lib/store/rollups/symptoms";
import { sql } from "@/lib/store/sql";
import type { Dataset } from "../dataset";
import { CANDIDATES_PER_PLACE, type Candidate, chainHash } from "./chain-turns";
import type { Timeline } from "./timeline";

/** The latest chains with `least` failures of one input size. Only their turns can tell whether those came in a row. */
export async function repeatedFailures(
  data: Dataset,
  { range, filters }: Timeline,
  least: number,
): Promise<Candidate[]> {
  const names = ["service", "place", "chain", "time", "outcome", "input", "bytes", "cap", "turns"];
  const answer = await data.engine.query<Candidate>(sql`
    SELECT hash AS chain, max(place) AS place, min(time) AS "from", max(time) + 1 AS "to", max(time) AS score
    FROM ${rowsOf(data, FAULTS, { ...range, filters }, names)}
    WHERE chain != '' AND outcome != 'suspect' AND input + bytes > 0
    GROUP BY ${chainHash(sql`chain`)} AS hash, if(input > 0, input, bytes)
    HAVING sum(turns) > ${least} OR (sum(turns) = ${least} AND argMin(cap, time) = max(cap))
    ORDER BY score DESC, hash LIMIT ${CANDIDATES_PER_PLACE} BY max(place)`);
  return answer.data;
}
