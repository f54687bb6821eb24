import type { Filters } from "@/lib/records/dimensions";
import { startHolding } from "@/lib/store/span-tree";
import { sql } from "@/lib/store/sql";
import type { Dataset } from "../dataset";
import { RAW_ROWS, rowsInGroups, type TurnSet } from "./turn-sets";

export const MOST_SESSIONS_NAMED = 5;

/** Sessions are compared over no more than this many stored rows at the end of a set. */
const MOST_RAW_ROWS = 100_000;

/** For each set, the sessions in which most of its turns went wrong, and then those with the largest context. */
export async function worstSessions(data: Dataset, filters: Filters, sets: readonly TurnSet[]): Promise<string[][]> {
  if (!sets.some(({ places }) => places.length > 0)) return sets.map(() => []);
  const latest = sets.map((set) => ({
    ...set,
    span: { ...set.span, from: startHolding(data.days, set.span, MOST_RAW_ROWS) },
  }));
  const answer = await data.engine.query<{ set_group: number; session: string }>(sql`
    SELECT set_group, session FROM ${rowsInGroups(
      data,
      latest.map((set) => [set]),
      RAW_ROWS.rows(data, latest, filters),
    )}
    WHERE session != '' GROUP BY set_group, session
    ORDER BY countIf(is_fault) DESC, max(input) DESC, count() DESC, session LIMIT ${MOST_SESSIONS_NAMED} BY set_group`);
  return sets.map((_, index) =>
    answer.data.filter(({ set_group }) => set_group === index).map(({ session }) => session),
  );
}
