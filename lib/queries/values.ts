import type { Dimension } from "@/lib/records/dimensions";
import { TOTALS } from "@/lib/store/rollups/definitions";
import { rowsOf } from "@/lib/store/rollups/rows";
import { INSTANCE_WINDOWS } from "@/lib/store/rollups/windows";
import { sql } from "@/lib/store/sql";
import type { Dataset, Selection } from "./dataset";

export interface ValueCount {
  value: string | null;
  turns: number;
}

/** A field's commonest values that contain `search`, under every filter but its own. */
export async function valuesOf(
  data: Dataset,
  selection: Selection,
  field: Dimension,
  search: string,
  limit: number,
): Promise<ValueCount[]> {
  const scope = { ...selection, filters: { ...selection.filters, [field]: undefined } };
  const rows = rowsOf(data, field === "instance" ? INSTANCE_WINDOWS : TOTALS, scope, ["turns"], { groupBy: [field] });
  const answer = await data.engine.query<ValueCount>(sql`
    SELECT nullIf(g0, '') AS value, sum(turns) AS turns FROM ${rows}
    GROUP BY g0 HAVING positionCaseInsensitiveUTF8(g0, ${search}) > 0 ORDER BY sum(turns) DESC, g0 LIMIT ${limit}`);
  return answer.data;
}

export async function tagNames(data: Dataset, selection: Selection): Promise<string[]> {
  const answer = await data.engine.query<{ names: string[] }>(sql`
    SELECT arraySort(groupUniqArrayArray(64)(tag_names)) AS names FROM ${rowsOf(data, TOTALS, selection, ["tag_names"])}`);
  return answer.data[0]?.names ?? [];
}
