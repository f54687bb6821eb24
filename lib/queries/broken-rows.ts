import { BROKEN_OUTCOMES } from "@/lib/records/outcome";
import { type RowsSplit, rowsOf, type Scope } from "@/lib/store/rollups/rows";
import { FAULTS } from "@/lib/store/rollups/symptoms";
import { type Sql, sql } from "@/lib/store/sql";
import type { Dataset } from "./dataset";

/** A subquery of the turns that were cut, starved or empty, with the named columns of `FAULTS`. */
export function brokenRows(data: Dataset, scope: Scope, names: readonly string[], split?: RowsSplit): Sql {
  const rows = rowsOf(data, FAULTS, scope, [...names, "outcome"], split);
  return sql`(SELECT * FROM ${rows} WHERE outcome IN ${BROKEN_OUTCOMES})`;
}
