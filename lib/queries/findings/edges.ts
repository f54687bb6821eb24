import type { Filters } from "@/lib/records/dimensions";
import { rowsOf } from "@/lib/store/rollups/rows";
import { FAULTS } from "@/lib/store/rollups/symptoms";
import { joined, type Sql, sql } from "@/lib/store/sql";
import { HOUR, MINUTE, type Span } from "@/lib/time/units";
import type { Dataset } from "../dataset";

const MOST_EDGES = 64;

/** The minutes compared on either side: few for a quick relapse, and more for a slow fault. */
const WINDOWS = [10, 40];

/** One side of an edge has this many times the faults of the other, and this many more. */
const SHARP = { factor: 4, margin: 5 };

const before = (minutes: number): Sql =>
  sql`sum(faults) OVER (inOrder RANGE BETWEEN ${minutes} PRECEDING AND 1 PRECEDING)`;
const after = (minutes: number): Sql =>
  sql`sum(faults) OVER (inOrder RANGE BETWEEN 1 FOLLOWING AND ${minutes} FOLLOWING)`;

function sharpness(inside: (minutes: number) => Sql, outside: (minutes: number) => Sql): Sql {
  const each = WINDOWS.map(
    (minutes) => sql`toInt64(faults + ${inside(minutes)}) - ${SHARP.factor} * ${outside(minutes)}`,
  );
  return sql`greatest(${joined(each)})`;
}

/**
 * The minutes at which faults of some place or service sharply begin or end: those of the last two hours, then the
 * sharpest. A bucket that ran across one would dilute a burst, or hide the recovery between two.
 */
export async function findEdges(data: Dataset, range: Span, filters: Filters): Promise<number[]> {
  const rows = rowsOf(data, FAULTS, { ...range, filters }, ["env", "service", "place", "outcome", "time", "turns"]);
  const answer = await data.engine.query<{ edge: number }>(sql`
    SELECT edge FROM (
      SELECT toInt64(argMax(minute, (score, if(is_end, minute, -minute))) + is_end) * ${MINUTE} AS edge, max(score) AS best FROM (
        SELECT source, outcome, minute, [${sharpness(after, before)}, ${sharpness(before, after)}] AS scores FROM (
          SELECT arrayJoin([place, cityHash64(env, service)]) AS source, outcome,
            toInt32(intDiv(time, ${MINUTE})) AS minute, sum(turns) AS faults
          FROM ${rows} GROUP BY source, outcome, minute)
        WINDOW inOrder AS (PARTITION BY source, outcome ORDER BY minute))
      ARRAY JOIN scores AS score, [0, 1] AS is_end
      WHERE score >= ${SHARP.margin} GROUP BY source, outcome, is_end, intDiv(minute, 10))
    GROUP BY edge ORDER BY edge >= ${range.to - 2 * HOUR} DESC, max(best) DESC, edge DESC LIMIT ${MOST_EDGES}`);
  return answer.data.map(({ edge }) => edge);
}
