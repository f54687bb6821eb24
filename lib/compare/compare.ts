import { readSamples } from "@/lib/queries/compare/samples";
import type { Dataset, Selection } from "@/lib/queries/dataset";
import { mapPair, type Pair, sumOf } from "@/lib/statistics/gap";
import { iso, NO_END } from "@/lib/time/units";
import { judgeSamples } from "./judge";
import type { Sides } from "./sides";
import type { Comparison, NamedComparison, Side } from "./types";

/** What makes turns alike. The model does not, since a release that moves to a dearer one is to blame for it. */
const ROUTE_FIELDS = ["service", "route"] as const;

/** Compares any two selections of turns, route by route. `by` is what they differ in. */
export async function compare(data: Dataset, sides: Pair<Selection>, by: Sides["by"]): Promise<Comparison> {
  const fields = ROUTE_FIELDS.filter((field) => field !== by);
  return judgeSamples(await readSamples(data, sides, fields), (key) =>
    Object.fromEntries(key.map((value, index) => [fields[index], value || null])),
  );
}

/** The same, with what each side is. */
export async function compareSides(data: Dataset, sides: Sides): Promise<NamedComparison> {
  const { by } = sides;
  const comparison = await compare(data, sides, by);
  const named = mapPair(
    sides,
    ({ from, to, filters }, side): Side => ({
      value: (by !== "period" && filters[by]?.[0]) || null,
      from: iso(from),
      to: to === NO_END ? null : iso(to),
      filters,
      turns: sumOf(comparison.routes, ({ turns }) => turns[side]),
    }),
  );
  return { by, ...named, ...comparison };
}
