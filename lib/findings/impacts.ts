import type { Dataset } from "@/lib/queries/dataset";
import type { CauseLimits } from "@/lib/queries/findings/faults";
import { countFaults, countTurns, type TurnCount, type TurnSet } from "@/lib/queries/findings/impact";
import type { KeyedPlace } from "@/lib/queries/findings/series";
import { spendOf } from "@/lib/queries/priced";
import type { Filters } from "@/lib/records/dimensions";
import { type Detection, filtersOf } from "./detection";
import type { Impact } from "./types";

/** Some turns to be counted: which they are, where and when. */
export interface Counted extends Pick<Detection, "where" | "narrowedTo" | "turnCount" | "spans"> {
  places: readonly KeyedPlace[];
}

function toImpact(turnCount: TurnCount): Impact {
  return {
    turns: turnCount.turns,
    users: turnCount.users || null,
    cost_usd:
      turnCount.turns === 0 ? null : spendOf(turnCount.turns, turnCount.dollars, turnCount.unpriced, 0).cost_usd,
    cost_is: "spent",
    unpriced_turns: turnCount.unpriced,
    partial_turns: turnCount.partial ?? 0,
    at_least: turnCount.onlyLatest ?? false,
  };
}

/** FaultSeries the turns, users and dollars of them all in two reads at most, and gives a way to look each one's up. */
export async function countImpacts(
  data: Dataset,
  filters: Filters,
  limits: CauseLimits,
  all: readonly Counted[],
): Promise<(counted: Counted) => Impact> {
  const turnSetFor = <Among>(counted: Counted, among: Among): TurnSet<Among> & { counted: Counted } => {
    const { where, narrowedTo, places, spans } = counted;
    return { ...among, counted, filters: { ...filtersOf(where), ...narrowedTo }, places, spans };
  };
  const faults = all.flatMap((each) => (each.turnCount.among === "faults" ? turnSetFor(each, each.turnCount) : []));
  const turns = all.flatMap((each) => (each.turnCount.among === "turns" ? turnSetFor(each, each.turnCount) : []));
  const read = await Promise.all([countFaults(data, filters, faults, limits), countTurns(data, filters, turns)]);
  const countSets = read.flat();
  const byCounted = new Map([...faults, ...turns].map(({ counted }, index) => [counted, countSets[index]]));
  return (counted) => toImpact(byCounted.get(counted) ?? (counted.turnCount as TurnCount));
}
