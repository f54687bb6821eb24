import { filtersOf } from "@/lib/findings/detection";
import type { Episode } from "@/lib/findings/episodes/episode";
import type { Place } from "@/lib/queries/findings/series";
import type { Span } from "@/lib/time/units";
import { isLive } from "./live";
import { mayShareTurns } from "./scope";
import { findAgain, isSameKind, mayReplace, type Watched } from "./watch";

/** What is stored, as far as an alert may rely on it. */
export interface Found {
  now: number;
  /** Each finding's episodes, oldest first. */
  histories: ReadonlyMap<string, readonly Episode[]>;
  /** Every week has been judged, so an episode that is not there does not exist. */
  isComplete: boolean;
  failedDetectors: readonly string[];
  /** Where each detector dropped candidates. */
  unread: readonly (Span & { detector: string; place: Place })[];
}

/** What has become of the episodes of one alert. */
export interface Followed {
  episodes: Episode[];
  /** Those that are missing, where that says nothing. */
  unknown: Watched[];
  /** Some no longer exist, and nothing has taken their place. */
  hasLost: boolean;
}

function isUnknown(watched: Watched, { isComplete, failedDetectors, unread }: Found): boolean {
  const isItsOwn = (detector: string): boolean => detector === (watched.detector ?? detector);
  const hides = ({ detector, place, from, to }: Found["unread"][number]): boolean =>
    isItsOwn(detector) && from <= watched.to && to > watched.from && mayShareTurns(watched.place, filtersOf(place));
  return !isComplete || failedDetectors.some(isItsOwn) || unread.some(hides);
}

/** Finds each alert's episodes again. `isVisible` says which the channel may be told of. */
export function followEpisodes(
  alerts: readonly (readonly Watched[])[],
  found: Found,
  isVisible: (episode: Episode) => boolean,
): Followed[] {
  const looks = alerts.map((all) =>
    all.map((watched) => ({ watched, episode: findAgain(watched, found.histories.get(watched.finding) ?? []) })),
  );
  const taken = new Set(looks.flat().map(({ episode }) => episode));
  let visible: Episode[] | undefined;
  // One of another kind stands in only if it would otherwise fire, as a new alert about the same turns.
  const findSuccessors = (gone: Watched): Episode[] => {
    visible ??= [...found.histories.values()].flat().filter(isVisible);
    return visible.filter(
      (episode) =>
        (isSameKind(episode, gone) || (isLive(episode, found.now) && !taken.has(episode))) && mayReplace(episode, gone),
    );
  };
  return looks.map((own) => {
    const fates = own.map(({ watched, episode }) => ({
      watched,
      episodes: episode ? [episode] : findSuccessors(watched),
    }));
    const missing = fates.filter(({ episodes }) => episodes.length === 0).map(({ watched }) => watched);
    const unknown = missing.filter((watched) => isUnknown(watched, found));
    return {
      episodes: [...new Set(fates.flatMap(({ episodes }) => episodes))],
      unknown,
      hasLost: missing.length > unknown.length,
    };
  });
}
