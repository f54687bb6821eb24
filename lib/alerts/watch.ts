import { filtersOf } from "@/lib/findings/detection";
import type { Episode } from "@/lib/findings/episodes/episode";
import { kindOfId } from "@/lib/findings/kinds";
import type { Filters } from "@/lib/records/dimensions";
import { NO_END } from "@/lib/time/units";
import type { Basis } from "./basis";
import { isAlarming } from "./live";
import type { Notice } from "./notice";
import { mayShareTurns, withoutUser } from "./scope";

/** An episode as it was last seen. Judging again can move both its ends, so it is found again by overlap and not by id. */
export interface Watched {
  finding: string;
  detector: string | null;
  place: Filters;
  from: number;
  to: number;
}

/** What an open alert keeps track of. */
export interface Watch {
  episodes: Watched[];
  /** What they were last found under. */
  basis: Basis | null;
  /** How far the problem reached in the last message. */
  told: { places: number; envs: string[] } | null;
}

export function watchEpisode({ findingId, detector, where, firstSeen, lastSeen }: Episode): Watched {
  return { finding: findingId, detector, place: withoutUser(filtersOf(where)), from: firstSeen, to: lastSeen };
}

/** 0.1.0 knew no episodes, so its alert is about the latest of each finding. */
export function watchFindings(findingIds: readonly string[], { finding, related }: Notice): Watch {
  const episodes = findingIds.map((id): Watched => {
    const { place, first_seen } = related.find((other) => other.id === id) ?? finding;
    return { finding: id, detector: null, place, from: Date.parse(first_seen), to: NO_END };
  });
  return { episodes, basis: null, told: null };
}

function overlaps({ firstSeen, resolvedAt }: Episode, { from, to }: Watched): boolean {
  return firstSeen <= to && (resolvedAt ?? NO_END) >= from;
}

/** `history` is its finding's episodes, oldest first. A relapse is not the same episode, but one whose onset has moved is. */
export function findAgain(watched: Watched, history: readonly Episode[]): Episode | undefined {
  return (
    history.findLast((episode) => overlaps(episode, watched)) ?? history.find(({ firstSeen }) => firstSeen > watched.to)
  );
}

/** Whether an episode is about the turns of one that is gone, as a route's is once there are enough to judge it alone. */
export function mayReplace(episode: Episode, gone: Watched): boolean {
  // Two budgets can hold the same turns, and neither speaks for the other.
  if ([episode.kind, kindOfId(gone.finding)].includes("budget")) return false;
  return isAlarming(episode) && overlaps(episode, gone) && mayShareTurns(gone.place, filtersOf(episode.where));
}

export function isSameKind(episode: Episode, { finding }: Watched): boolean {
  return episode.kind === kindOfId(finding);
}
