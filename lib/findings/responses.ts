import type { Action } from "./actions";
import type { Episode } from "./episodes/episode";

/** What people did about each episode. */
export interface Responses {
  /** It stays in the episode's history after the episode has ended, unless it was withdrawn before. */
  acknowledgement(episode: Episode): Action | undefined;
  /** The one in force on its finding now. */
  mute(episode: Episode): Action | undefined;
  /** The latest that was in force while it ran. */
  muteDuring(episode: Episode): Action | undefined;
}

const histories = new WeakMap<readonly Episode[], Map<string, Episode[]>>();

/** `actions` come oldest first, as do the episodes of each finding. */
export function matchResponses(all: readonly Episode[], actions: readonly Action[], now: number): Responses {
  const byFinding = Map.groupBy(actions, ({ findingId }) => findingId);
  const history = histories.get(all) ?? Map.groupBy(all, ({ findingId }) => findingId);
  histories.set(all, history);
  const findLatest = (
    { findingId }: Episode,
    name: Action["action"],
    fits: (action: Action) => boolean,
  ): Action | undefined => byFinding.get(findingId)?.findLast((action) => action.action === name && fits(action));
  const lastsPast = ({ until }: Action, time: number): boolean => until === null || until > time;
  // An acknowledgement that names no episode is for the one that had last begun when it was made.
  const findAcknowledged = ({ findingId, episodeAt, at }: Action): Episode | undefined =>
    history.get(findingId)?.findLast(({ firstSeen }) => firstSeen <= (episodeAt ?? at));

  return {
    acknowledgement: (episode) =>
      findLatest(episode, "acknowledge", (action) => {
        const isWithdrawn = action.until !== null && action.until <= (episode.resolvedAt ?? action.until);
        return !isWithdrawn && findAcknowledged(action) === episode;
      }),
    mute: (episode) => findLatest(episode, "mute", (action) => lastsPast(action, now)),
    muteDuring: (episode) =>
      findLatest(
        episode,
        "mute",
        (action) => action.at <= (episode.resolvedAt ?? action.at) && lastsPast(action, episode.firstSeen),
      ),
  };
}
