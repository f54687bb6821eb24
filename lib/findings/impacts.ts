import { type Claim, faultTolls, type Toll, turnTolls } from "@/lib/queries/findings/impact";
import { spendOf } from "@/lib/queries/priced";
import { type Draft, filtersOf } from "./draft";
import { byService, type Survey, scenes, scenesAt } from "./survey";
import type { Impact } from "./types";

function impactOf(draft: Draft, toll: Toll): Impact {
  return {
    turns: toll.turns,
    users: toll.users || null,
    cost_usd: toll.turns === 0 ? null : spendOf(toll.turns, toll.dollars, toll.unpriced, 0).cost_usd,
    cost_is: "spent",
    unpriced_turns: toll.unpriced,
    partial_turns: toll.partial ?? 0,
    at_least: toll.onlyLatest ?? false,
    ...draft.impact,
  };
}

/** Counts the turns, users and dollars of all the drafts in two reads at most. */
export async function impactsOf(survey: Survey, drafts: readonly Draft[]): Promise<Map<Draft, Impact>> {
  const { data, timeline, thresholds } = survey;
  const scenesOf = byService(await survey.read(scenes));
  const claimOf = <Among>(draft: Draft, among: Among): Claim<Among> & { draft: Draft } => {
    const filters = { ...filtersOf(draft.where), ...draft.narrowedTo };
    return {
      ...among,
      draft,
      filters,
      sites: scenesAt(scenesOf(draft.where.service), draft.where),
      spans: draft.spans,
    };
  };
  const faults = drafts.flatMap((draft) => (draft.toll.among === "faults" ? claimOf(draft, draft.toll) : []));
  const turns = drafts.flatMap((draft) => (draft.toll.among === "turns" ? claimOf(draft, draft.toll) : []));
  const counted = await Promise.all([faultTolls(data, timeline, faults, thresholds), turnTolls(data, timeline, turns)]);
  const tolls = counted.flat();
  const claimed = new Map([...faults, ...turns].map(({ draft }, index) => [draft, tolls[index]]));
  return new Map(drafts.map((draft) => [draft, impactOf(draft, claimed.get(draft) ?? (draft.toll as Toll))]));
}
