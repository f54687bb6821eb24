import type { Filters } from "@/lib/records/dimensions";
import { identifier, sql } from "@/lib/store/sql";
import type { Dataset } from "../dataset";
import { FAULT_ROWS, rowsInGroups, type TurnSet } from "./turn-sets";

/** For each set of faults, the `most` commonest values of a column of `FAULTS`, commonest first. */
export async function commonestIn(
  data: Dataset,
  sets: readonly TurnSet[],
  filters: Filters,
  column: string,
  most: number,
): Promise<{ value: string; turns: number }[][]> {
  if (sets.length === 0) return [];
  const rows = sql`(SELECT * FROM ${FAULT_ROWS.rows(data, sets, filters)} WHERE ${identifier(column)} != '')`;
  const groups = sets.map((set) => [set]);
  const answer = await data.engine.query<{ set_group: number; value: string; turns: number }>(sql`
    SELECT set_group, ${identifier(column)} AS value, sum(turns) AS turns FROM ${rowsInGroups(data, groups, rows)}
    GROUP BY set_group, value ORDER BY sum(turns) DESC, value LIMIT ${most} BY set_group`);
  const bySet = sets.map((): typeof answer.data => []);
  for (const row of answer.data) bySet[row.set_group]?.push(row);
  return bySet;
}
