import { sql } from "@/lib/store/sql";
import type { Dataset } from "../../dataset";
import { DOLLARS, IS_PARTIAL, IS_UNPRICED } from "../../priced";
import { listRules, rowsInGroups, type Source, type TurnSet } from "../turn-sets";

/** Where each figure stands in a line, which is one turn or a sum of like turns. A user is a hash, and 0 is none. */
export const LINE = { time: 0, user: 1, turns: 2, dollars: 3, unpriced: 4, partial: 5, length: 6 } as const;

/** The turns of one place in one span of time. */
export interface Lines {
  /** One line after another. */
  figures: Float64Array;
  /** For each rule's name, where the lines that meet it begin in `figures`. */
  meeting: Map<string, Uint32Array>;
}

export const NO_LINES: Lines = { figures: new Float64Array(), meeting: new Map() };

function pack(rows: readonly (readonly number[])[], ruleNames: readonly string[]): Lines {
  const figures = new Float64Array(rows.length * LINE.length);
  const starts = new Map<number, number[]>();
  rows.forEach((row, index) => {
    const start = index * LINE.length;
    row.forEach((value, column) => {
      if (column < LINE.length) figures[start + column] = value;
      else starts.getOrInsertComputed(value, () => []).push(start);
    });
  });
  const meeting = starts.entries().map(([rule, all]) => [ruleNames[rule - 1] ?? "", Uint32Array.from(all)] as const);
  return { figures, meeting: new Map(meeting) };
}

/**
 * The turns that are in any of the sets, by place and by the last of `starts` before them. With `cuts`, those between
 * two cuts are added up, and bear the time of the first.
 */
export async function readLines(
  data: Dataset,
  source: Source,
  sets: readonly TurnSet[],
  starts: readonly number[],
  cuts?: readonly number[],
): Promise<(place: number, start: number) => Lines> {
  const roundDown = (times: readonly number[], time = sql`time`): typeof time =>
    sql`roundDown(toInt64(${time}), CAST(${times}, 'Array(Int64)'))`;
  const answer = await data.engine.query<{ place: number; start: number; lines: number[][] }>(sql`
    SELECT place, ${roundDown(starts, sql`line_time`)} AS start,
      groupArray(arrayConcat(CAST([line_time, line_user, turns] AS Array(Float64)), [dollars],
        CAST([unpriced, partial] AS Array(Float64)), CAST(met_rules AS Array(Float64)))) AS lines
    FROM (
      SELECT place, ${cuts ? roundDown(cuts) : sql`toInt64(time)`} AS line_time,
        toInt64(bitShiftRight(toUInt64(user_hash), 11)) AS line_user,
        arrayFilter(rule -> met[rule], arrayDistinct(rules)) AS met_rules,
        toInt64(sum(turns)) AS turns, sum(${DOLLARS}) AS dollars,
        sumIf(turns, ${IS_UNPRICED}) AS unpriced, sumIf(turns, ${IS_PARTIAL}) AS partial
      FROM ${rowsInGroups(data, [sets], source.rows(data, sets, {}, cuts))}
      GROUP BY place, line_time, line_user, met_rules)
    GROUP BY place, start`);
  const ruleNames = [...listRules(sets).keys()];
  const found = new Map(answer.data.map(({ place, start, lines }) => [`${place} ${start}`, pack(lines, ruleNames)]));
  return (place, start) => found.get(`${place} ${start}`) ?? NO_LINES;
}
