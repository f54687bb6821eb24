import type { Selection } from "@/lib/queries/dataset";
import { type Group, NO_TURNS, type TurnCount } from "@/lib/queries/findings/impact";
import { intersection } from "@/lib/queries/findings/spans";
import { entriesOf, type Filters } from "@/lib/records/dimensions";
import { liesWithin } from "./budgets/scope";
import type { Where } from "./detection";
import { type Episode, listParts, type Part } from "./episodes/episode";
import { type Counted, clipImpact, combineImpacts, countTogether, filterPlaces } from "./impacts";
import type { Impact } from "./types";

/** Counts groups of a reader's turns. With `arePieces`, they are not made of others that were counted already. */
export type CountInRange = (groups: readonly Group[], arePieces: boolean) => Promise<TurnCount[]>;

/** What a range holds of one part of an episode. */
export interface Clip extends Counted {
  part: Part;
  /** It is all of the part, whose stored impact then stands. */
  isWhole: boolean;
}

/** Turns of a range, and what they come to. */
export interface Tally {
  clips: readonly Clip[];
  impact: Impact;
}

export interface EpisodeInRange extends Tally {
  episode: Episode;
}

/** An episode that names no route is on every route. One of several services tells of each, so a filter must take all. */
export function isAt({ where, narrowedTo = {} }: Episode, filters: Filters): boolean {
  return entriesOf(filters).every(([name, values]) => {
    if (name === "service" && where.service === "") return liesWithin(narrowedTo, { service: values });
    const value = where[name as keyof Where];
    return value === undefined || values.includes(value);
  });
}

/** The filters that an episode's own place does not settle. A reading with no model counts under its startup's. */
export function leaveUnsettled({ where }: Episode, filters: Filters): Filters {
  return Object.fromEntries(entriesOf(filters).filter(([name]) => !(name in where)));
}

export function isSelected(episode: Episode, { from, to, filters }: Selection): boolean {
  return episode.lastSeen >= from && episode.firstSeen < to && isAt(episode, filters);
}

export function clipEpisode(episode: Episode, selection: Selection): Clip[] {
  const { where } = episode;
  return listParts(episode).flatMap((part) => {
    const { turnCount, narrowedTo, limits } = part;
    const [span, places] = [
      intersection(part.span, selection),
      filterPlaces(part.places, leaveUnsettled(episode, selection.filters)),
    ];
    const isWhole =
      !part.isTrimmed &&
      span.from === part.span.from &&
      span.to === part.span.to &&
      places.length === part.places.length;
    return span.from < span.to ? { where, turnCount, narrowedTo, limits, span, places, part, isWhole } : [];
  });
}

export interface Pieces {
  pieces: readonly Tally[];
  /** No turn is in two of them. */
  areApart: boolean;
}

/** Adds up each list of pieces, with each turn and user once. */
export async function addUp(count: CountInRange, wholes: readonly Pieces[]): Promise<Tally[]> {
  const clips = wholes.map(({ pieces }) => pieces.flatMap((piece) => piece.clips));
  const asked = wholes.map(({ pieces }, index) => (pieces.length > 1 ? (clips[index] ?? []) : []));
  const counts = await countTogether(asked, (groups) => count(groups, false));
  return wholes.map(({ pieces, areApart }, index) => {
    const impacts = pieces.map(({ impact }) => impact);
    const only = impacts.length === 1 ? impacts[0] : undefined;
    return { clips: clips[index] ?? [], impact: only ?? combineImpacts(counts[index] ?? NO_TURNS, impacts, areApart) };
  });
}

/** A range chooses episodes and clips their counts. One that has turns, but none in the range, is left out. */
export async function episodesInRange(
  count: CountInRange,
  all: readonly Episode[],
  selection: Selection,
): Promise<EpisodeInRange[]> {
  const chosen = all.filter((episode) => isSelected(episode, selection));
  const clips = chosen.map((episode) => clipEpisode(episode, selection));
  const cut = clips.flat().filter(({ isWhole }) => !isWhole);
  const counts = await countTogether(
    cut.map((clip) => [clip]),
    (groups) => count(groups, true),
  );
  const recounted = new Map(cut.map((clip, index) => [clip, clipImpact(clip.part, counts[index] ?? NO_TURNS)]));
  const tally = (clip: Clip): Tally => ({ clips: [clip], impact: recounted.get(clip) ?? clip.part.impact });
  const tallies = await addUp(
    count,
    clips.map((own) => ({ pieces: own.map(tally), areApart: true })),
  );
  return chosen.flatMap((episode, index) => {
    const own = tallies[index];
    const isThere = own?.clips.length && (own.impact.turns > 0 || episode.impact.turns === 0);
    return isThere ? { ...own, episode } : [];
  });
}
