import { type Dimension, tagNameOf } from "@/lib/records/dimensions";
import type { Outcome } from "@/lib/records/outcome";
import { matching } from "@/lib/store/filters";
import { TOTALS } from "@/lib/store/rollups/definitions";
import { rowsOf } from "@/lib/store/rollups/rows";
import { TRAITS } from "@/lib/store/rollups/traits";
import { IS_TURN } from "@/lib/store/rollups/turn-facts";
import { allOf, columns, during, identifier, joined, type Sql, sql } from "@/lib/store/sql";
import type { Dataset, Selection } from "../dataset";
import { recordsInSets, type TurnSet } from "../findings/turn-sets";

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
  /** A finding's turns. With them, these are the bad ones, and all others the rest. */
  turns?: readonly TurnSet[];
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

/** Statements that give `tally` for each field and value: of rows with a place's fields, and of rows of one trait each. */
function countTraits(tally: Sql, placeRows: Sql, traitRows: Sql): Sql[] {
  const placeTraits = joined(PLACE_FIELDS.map((field) => sql`(${field}, ${identifier(field)})`));
  return [
    sql`SELECT trait.1 AS field, trait.2 AS value, bad, rest
      FROM (SELECT ${columns(PLACE_FIELDS)}, ${tally} FROM ${placeRows} GROUP BY ${columns(PLACE_FIELDS)})
      ARRAY JOIN [${placeTraits}] AS trait`,
    sql`SELECT field, value, ${tally} FROM ${traitRows} GROUP BY field, value`,
  ];
}

/** Counts the bad and the other turns under each value of each field, in one statement so that all see the same turns. */
export async function valueCounts(
  data: Dataset,
  selection: Selection,
  { outcomes, judgedOnly, turns: sets }: Contrast,
): Promise<{ total: Tally; fields: FieldCounts[] }> {
  const scope = { ...selection, filters: { ...selection.filters, outcome: undefined } };
  const counted = ["outcome", "judged", "turns"];
  const isBad = sets ? sql`false` : sql`outcome IN ${outcomes}`;
  const tally = sql`sumIf(turns, ${isBad}) AS bad, toInt64(sumIf(turns, NOT ${isBad})) AS rest`;
  const compared = judgedOnly && !sets ? sql`judged` : sql`1`;
  const branches = countTraits(
    tally,
    sql`${rowsOf(data, TOTALS, scope, [...PLACE_FIELDS, ...counted])} WHERE ${compared}`,
    sql`${rowsOf(data, TRAITS, scope, ["field", "value", ...counted])} WHERE ${compared}`,
  );
  if (sets?.length) {
    // The rollups have counted the finding's turns among the rest, so they move over from there.
    const own = recordsInSets(data, sets, allOf([during(scope), matching(scope.filters)]));
    const traits = sql`(SELECT type, ${TRAITS.keys.field ?? null} AS field, ${TRAITS.keys.value ?? null} AS value FROM ${own})`;
    branches.push(...countTraits(sql`count() AS bad, -toInt64(countIf(${IS_TURN})) AS rest`, own, traits));
  }
  const answer = await data.engine.query<Row>(sql`
    SELECT field, sum(bad) AS bad, sum(rest) AS rest, count() AS distinct,
      groupArraySorted(${VALUES_PER_FIELD})((-bad, value, rest)) AS top
    FROM (
      SELECT field, value, sum(bad) AS bad, sum(rest) AS rest FROM (${joined(branches, sql` UNION ALL `)})
      GROUP BY field, value)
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
