import { type Episode, startTime } from "./episodes/episode";
import { KINDS, type Severity, severityRank } from "./kinds";
import { groupsOf } from "./rates";
import type { Responses } from "./responses";
import type { State } from "./types";

/** How one episode stands. No range changes that. */
export interface Standing {
  episode: Episode;
  state: State;
}

export const isOver = (item: { state: State }): number => Number(item.state === "resolved");
export const isNote = (item: { severity: Severity }): number => Number(item.severity === "info");

export function findStanding(episode: Episode, responses: Responses): Standing {
  if (episode.resolvedAt !== null) return { episode, state: "resolved" };
  return { episode, state: responses.acknowledgement(episode) ? "acknowledged" : "open" };
}

/** No figure of the range decides this, so that a problem has the same head in any range that holds it. */
export function headFirst(a: Standing, b: Standing): number {
  return (
    isNote(a.episode) - isNote(b.episode) ||
    isOver(a) - isOver(b) ||
    severityRank(b.episode.severity) - severityRank(a.episode.severity) ||
    KINDS.indexOf(a.episode.kind) - KINDS.indexOf(b.episode.kind) ||
    startTime(a.episode) - startTime(b.episode) ||
    (a.episode.findingId < b.episode.findingId ? -1 : 1)
  );
}

/** Each finding stands as its latest episode does. The head comes first. */
export function listStandings(episodes: readonly Episode[], responses: Responses): Standing[] {
  return groupsOf(episodes, ({ findingId }) => findingId)
    .map((own) => own.reduce((a, b) => (b.firstSeen > a.firstSeen ? b : a)))
    .map((latest) => findStanding(latest, responses))
    .sort(headFirst);
}

/** An acknowledgement covers what joins it later in its own service and env, but no other env and no relapse. */
export function judgeState(standings: readonly Standing[]): State {
  const [head] = standings;
  if (head?.state !== "acknowledged") return head?.state ?? "resolved";
  const pressing = standings.filter((each) => !isOver(each) && isNote(each.episode) === isNote(head.episode));
  const heads = groupsOf(pressing, ({ episode: { where } }) => [where.service, where.env]).map(([first]) => first);
  const relapses = pressing.filter(({ episode }) => episode.reopened);
  return [...heads, ...relapses].some(({ state }) => state === "open") ? "open" : "acknowledged";
}
