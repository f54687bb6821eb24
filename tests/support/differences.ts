import { NO_END } from "@/lib/time/units";
import { fieldOf, groupedBy } from "./naive-records";

/** The paths at which `actual` is not what `expected` has. Sums of dollars may differ in their last digits. */
export function differences(actual, expected, path = ""): string[] {
  if (typeof expected === "object" && expected !== null && actual) {
    const keys = [...Object.keys(expected), ...(Array.isArray(expected) ? ["length"] : [])];
    return keys.flatMap((key) => differences(actual[key], expected[key], `${path}.${key}`));
  }
  const close = typeof actual === "number" && Math.abs(actual - expected) < 1e-11 * Math.abs(expected);
  return actual === expected || close ? [] : [`${path} is ${JSON.stringify(actual)}, not ${JSON.stringify(expected)}`];
}

const RANKED_BY = {
  cost: (figures) => figures.cost_usd ?? 0,
  free_cost: (figures) => figures.free.cost_usd ?? 0,
  turns: (figures) => figures.turns,
};

/** Holds the total, each row and each bucket to `figuresOf` its turns, and the rows to the highest in the split's order. */
export function breakdownDifferences(answer, turns, figuresOf, split, owed = []): string[] {
  const { groupBy, limit, buckets, sort = "turns" } = split;
  const timed = (...lists) => ({
    ...figuresOf(...lists),
    series: buckets?.map((start, index) => ({
      start: new Date(start).toISOString(),
      ...figuresOf(...lists.map((some) => some.filter(({ ts }) => ts >= start && ts < (buckets[index + 1] ?? NO_END)))),
    })),
  });
  const [groups, owedGroups] = [turns, owed].map((some) =>
    groupedBy(some, (turn) => groupBy.map((name) => fieldOf(turn, name))),
  );
  const rankOf = RANKED_BY[sort];
  const ranks = [...groups.values()].map((group) => rankOf(figuresOf(group, []))).sort((a, b) => b - a);
  const rows = answer.rows.map(({ group }) =>
    timed(...[groups, owedGroups].map((each) => each.get(JSON.stringify(groupBy.map((name) => group[name]))) ?? [])),
  );
  return differences(
    { ...answer, ranks: answer.rows.map(rankOf) },
    { total: timed(turns, owed), rows, ranks: ranks.slice(0, limit) },
  );
}
