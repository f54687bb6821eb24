import { Failure, isFailure } from "@/lib/failure";
import { SECOND } from "@/lib/time/units";
import type { Engine } from "../engine";
import type { Lane } from "../lanes";
import { type Sql, textOf } from "../sql";
import { ROLLUP_PREFIX } from "./tables";

/** A piece's rows stay for this long after it has left the list. */
export const GRACE = 3 * SECOND;

const OVERTAKEN = "Records were removed while this was being read. Try again.";

export function isOvertaken(error: unknown): boolean {
  return isFailure(error) && error.message === OVERTAKEN;
}

/**
 * The engine for reads that chose their pieces at `takenAt`. An erasure, on any replica, may delete those, and the
 * figure would then be low. One that ends within the grace is safe; a later one counts only if they are still listed.
 */
export function guardReads(engine: Engine, takenAt: number, areStillListed: () => Promise<boolean>): Engine {
  let listedAt = takenAt;
  return {
    ...engine,
    async query<Row>(statement: Sql, lane?: Lane) {
      const answer = await engine.query<Row>(statement, lane);
      const endedAt = performance.now();
      if (endedAt - listedAt >= GRACE && textOf(statement).includes(`\`${ROLLUP_PREFIX}`)) {
        if (!(await areStillListed())) throw new Failure(503, OVERTAKEN);
        listedAt = endedAt;
      }
      return answer;
    },
  };
}
