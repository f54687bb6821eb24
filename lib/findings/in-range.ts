import type { Dataset, Selection } from "@/lib/queries/dataset";
import type { CauseLimits } from "@/lib/queries/findings/faults";
import { entriesOf, type Filters } from "@/lib/records/dimensions";
import type { Span } from "@/lib/time/units";
import type { Where } from "./detection";
import type { Episode } from "./episodes/episode";
import { countImpacts } from "./impacts";
import { groupsOf, sumOf } from "./rates";
import type { Impact } from "./types";

/** What a range holds of one finding. */
export interface InRange {
  /** Oldest first, each whole. */
  episodes: readonly Episode[];
  /** The last of them, which gives the finding its words, onset and state. */
  latest: Episode;
  /** Their time inside the range. */
  spans: Span[];
  /** Of that time alone. */
  impact: Impact;
}

/** An episode that names no route is on every route. */
function isAt({ where }: Episode, filters: Filters): boolean {
  return entriesOf(filters).every(([name, values]) => {
    const value = where[name as keyof Where];
    return value === undefined || values.includes(value);
  });
}

function isWhole(
  { where, firstSeen, lastSeen }: Episode,
  { from, to, filters }: Selection,
  filtered: boolean,
): boolean {
  return firstSeen >= from && lastSeen < to && (filtered || entriesOf(filters).every(([name]) => name in where));
}

/**
 * A range chooses episodes and clips their counts. `filtered` says that the episodes were found among the selection's
 * turns alone.
 */
export async function findingsInRange(
  data: Dataset,
  all: readonly Episode[],
  selection: Selection,
  limits: CauseLimits,
  filtered: boolean,
): Promise<InRange[]> {
  const { from, to, filters } = selection;
  const chosen = all.filter((episode) => episode.lastSeen >= from && episode.firstSeen < to && isAt(episode, filters));
  const findings = groupsOf(chosen, ({ findingId }) => findingId).map((episodes) => {
    const latest = episodes.at(-1) ?? episodes[0];
    const spans = episodes.map(({ span }) => ({ from: Math.max(span.from, from), to: Math.min(span.to, to) }));
    const isKnown =
      latest.turnCount.among === undefined || (episodes.length === 1 && isWhole(latest, selection, filtered));
    return { ...latest, episodes, latest, spans, isKnown };
  });
  const recount = await countImpacts(
    data,
    filters,
    limits,
    findings.filter(({ isKnown }) => !isKnown),
  );
  return findings.flatMap((finding) => {
    const { episodes, latest, spans, isKnown } = finding;
    const impact = isKnown
      ? { ...latest.impact, turns: sumOf(episodes, ({ impact }) => impact.turns) }
      : recount(finding);
    return isKnown || impact.turns > 0 ? { episodes, latest, spans, impact } : [];
  });
}
