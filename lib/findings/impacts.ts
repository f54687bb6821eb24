import type { Dataset } from "@/lib/queries/dataset";
import type { CauseLimits } from "@/lib/queries/findings/faults";
import { type Claim, faultTolls, type Toll, turnTolls } from "@/lib/queries/findings/impact";
import type { SiteKey } from "@/lib/queries/findings/pulse";
import { spendOf } from "@/lib/queries/priced";
import type { Filters } from "@/lib/records/dimensions";
import { type Draft, filtersOf } from "./draft";
import type { Impact } from "./types";

/** Some turns to be counted: which they are, where and when. */
export interface Counted extends Pick<Draft, "where" | "narrowedTo" | "toll" | "spans"> {
  sites: readonly SiteKey[];
}

function toImpact(toll: Toll): Impact {
  return {
    turns: toll.turns,
    users: toll.users || null,
    cost_usd: toll.turns === 0 ? null : spendOf(toll.turns, toll.dollars, toll.unpriced, 0).cost_usd,
    cost_is: "spent",
    unpriced_turns: toll.unpriced,
    partial_turns: toll.partial ?? 0,
    at_least: toll.onlyLatest ?? false,
  };
}

/** Counts the turns, users and dollars of them all in two reads at most, and gives a way to look each one's up. */
export async function countImpacts(
  data: Dataset,
  filters: Filters,
  limits: CauseLimits,
  all: readonly Counted[],
): Promise<(counted: Counted) => Impact> {
  const claimFor = <Among>(counted: Counted, among: Among): Claim<Among> & { counted: Counted } => {
    const { where, narrowedTo, sites, spans } = counted;
    return { ...among, counted, filters: { ...filtersOf(where), ...narrowedTo }, sites, spans };
  };
  const faults = all.flatMap((each) => (each.toll.among === "faults" ? claimFor(each, each.toll) : []));
  const turns = all.flatMap((each) => (each.toll.among === "turns" ? claimFor(each, each.toll) : []));
  const read = await Promise.all([faultTolls(data, filters, faults, limits), turnTolls(data, filters, turns)]);
  const tolls = read.flat();
  const byCounted = new Map([...faults, ...turns].map(({ counted }, index) => [counted, tolls[index]]));
  return (counted) => toImpact(byCounted.get(counted) ?? (counted.toll as Toll));
}
