import { type Dimension, tagNameOf } from "@/lib/records/dimensions";
import type { Outcome } from "@/lib/records/outcome";
import { TOTALS } from "@/lib/store/rollups/definitions";
import { rowsOf } from "@/lib/store/rollups/rows";
import { TRAITS } from "@/lib/store/rollups/traits";
import { columns, identifier, joined, sql } from "@/lib/store/sql";
import type { Dataset, Selection } from "../dataset";

/** What can be compared but not filtered by. */
export const LIMIT_FIELDS = ["max_output_tokens", "context_window"] as const;
export type Field = Dimension | (typeof LIMIT_FIELDS)[number];

const PLACE_FIELDS = ["env", "service", "route", "version", "provider", "model", "purpose"] as const;

/** Enough to hold every value that has a twentieth of the bad turns. */
const VALUES_PER_FIELD = 20;

/** Which of the selected turns are the bad ones. The selection's own `outcome` filter is set aside. */
export interface Contrast {
  outcomes: readonly Outcome[];
  /** Leaves probes, embeddings and unanswered calls out of both sides, as the rates do. */
  judgedOnly: boolean;
}

export interface Tally {
  bad: number;
  rest: number;
}

export interface FieldCounts {
  field: Field;
  distinct: number;
  /** Those with the most bad turns. "" stands for turns without a value. */
  values: (Tally & { value: string })[];
}

interface Row extends Tally {
  field: Field;
  distinct: number;
  top: [negatedBad: number, value: string, rest: number][];
}

/** Counts the bad and the other turns under each value of each field, in one statement so that all see the same turns. */
export async function valueCounts(
  data: Dataset,
  selection: Selection,
  { outcomes, judgedOnly }: Contrast,
): Promise<{ total: Tally; fields: FieldCounts[] }> {
  const scope = { ...selection, filters: { ...selection.filters, outcome: undefined } };
  const counted = ["outcome", "judged", "turns"];
  const tally = sql`sumIf(turns, outcome IN ${outcomes}) AS bad, sumIf(turns, outcome NOT IN ${outcomes}) AS rest`;
  const compared = judgedOnly ? sql`judged` : sql`1`;
  const placeTraits = joined(PLACE_FIELDS.map((field) => sql`(${field}, ${identifier(field)})`));
  const answer = await data.engine.query<Row>(sql`
    SELECT field, sum(bad) AS bad, sum(rest) AS rest, count() AS distinct,
      groupArraySorted(${VALUES_PER_FIELD})((-bad, value, rest)) AS top
    FROM (
      SELECT trait.1 AS field, trait.2 AS value, sum(bad) AS bad, sum(rest) AS rest FROM (
        SELECT ${columns(PLACE_FIELDS)}, ${tally} FROM ${rowsOf(data, TOTALS, scope, [...PLACE_FIELDS, ...counted])}
        WHERE ${compared} GROUP BY ${columns(PLACE_FIELDS)})
      ARRAY JOIN [${placeTraits}] AS trait GROUP BY trait
      UNION ALL
      SELECT field, value, ${tally} FROM ${rowsOf(data, TRAITS, scope, ["field", "value", ...counted])}
      WHERE ${compared} GROUP BY field, value)
    GROUP BY field`);

  const { bad = 0, rest = 0 } = answer.data.find(({ field }) => field === "service") ?? {};
  return { total: { bad, rest }, fields: answer.data.map((row) => countsOf(row, { bad, rest })) };
}

/** Only turns that have a tag are counted under it, so the others are what is left of the total. */
function countsOf({ field, distinct, top, bad, rest }: Row, total: Tally): FieldCounts {
  const values = top.map(([negatedBad, value, others]) => ({ value, bad: Math.abs(negatedBad), rest: others }));
  const without = { value: "", bad: total.bad - bad, rest: total.rest - rest };
  if (tagNameOf(field) === undefined || without.bad + without.rest === 0) return { field, distinct, values };
  return { field, distinct: distinct + 1, values: [...values, without] };
}
