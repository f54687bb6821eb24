import { modelKey } from "@/lib/records/model-name";
import { DAY, MINUTE } from "@/lib/time/units";
import { type Episode, startTime } from "./episodes/episode";
import { groupsOf } from "./rates";

/** Faults that begin this close together begin at once, however busy their places. */
const AT_ONCE = 15 * MINUTE;

/** A place may go this many of its usual gaps between bad turns before it shows a fault. */
const GAPS_UNSEEN = 5;

/** Such a version is a commit, which two services have in common only if they are released together. */
const COMMIT = /(?=[0-9a-f]*[a-f])(?=[0-9a-f]*\d)[0-9a-f]{7}/;

type Link = (a: Episode, b: Episode) => void;

/** How far from the true start its first sign may lie. */
function leeway({ firstSeen, lastSeen, impact }: Episode): number {
  return Math.min(DAY, Math.max(AT_ONCE, (GAPS_UNSEEN * (lastSeen - firstSeen)) / Math.max(1, impact.turns)));
}

export function beginTogether(a: Episode, b: Episode): boolean {
  return Math.abs(startTime(a) - startTime(b)) <= Math.max(leeway(a), leeway(b));
}

/** It shows from its service's first turns on, so its start is that of the records and says nothing of its cause. */
export function isChronic(episode: Episode): boolean {
  return episode.onset.at === null || startTime(episode) - episode.trafficSince <= leeway(episode);
}

/** The episodes whose start is surest set the times, and each other joins the nearest. So a thin one ties no two together. */
function linkByStart(episodes: readonly Episode[], link: Link): void {
  const leaders = new Map<number, Episode[]>();
  const slot = (time: number): number => Math.floor(time / AT_ONCE);
  for (const episode of episodes.toSorted((a, b) => leeway(a) - leeway(b) || startTime(a) - startTime(b))) {
    const [start, room] = [startTime(episode), leeway(episode)];
    const near: Episode[] = [];
    for (let at = slot(start - room); at <= slot(start + room); at++) near.push(...(leaders.get(at) ?? []));
    const distance = (other: Episode): number => Math.abs(startTime(other) - start);
    const [leader] = near
      .filter((other) => distance(other) <= room && start <= other.lastSeen + AT_ONCE)
      .sort((a, b) => distance(a) - distance(b));
    if (leader) link(leader, episode);
    else leaders.set(slot(start), [...(leaders.get(slot(start)) ?? []), episode]);
  }
}

function linkAll([first, ...rest]: readonly [Episode, ...Episode[]], link: Link): void {
  for (const episode of rest) link(first, episode);
}

/** One change is marked in each env as it gets there. */
function linkRollout(episodes: readonly Episode[], link: Link): void {
  const inOrder = episodes.toSorted((a, b) => startTime(a) - startTime(b));
  for (const [index, later] of inOrder.entries()) {
    const earlier = inOrder[index - 1];
    if (earlier && earlier.where.env !== later.where.env && startTime(later) <= earlier.lastSeen + DAY)
      link(earlier, later);
  }
}

/** What episodes of one fault may have in common, and how those that do are linked. */
const CLUES: [key: (episode: Episode) => unknown, linkAlike: typeof linkAll][] = [
  [({ where, onset }) => onset.version && [where.service, onset.version.name], linkAll],
  [({ onset }) => onset.marker, linkAll],
  [({ where, onset }) => onset.marker && [where.service, onset.marker.title], linkRollout],
  [({ onset }) => onset.version && COMMIT.test(onset.version.name) && onset.version.name, linkByStart],
  [({ where, provider }) => where.model && [provider, modelKey(where.model)], linkByStart],
  [(episode) => !isChronic(episode) && [episode.where.service], linkByStart],
  // An outage takes all of a provider's models, and a shipper that stops takes all its services.
  [(episode) => episode.kind === "errors" && !isChronic(episode) && episode.provider, linkByStart],
  [({ detector }) => detector === "silence", linkByStart],
];

/** Links the episodes of one fault that began after the same change, or together where one cause can reach them all. */
export function linkByCause(all: readonly Episode[], link: Link): void {
  for (const ofFault of groupsOf(all, ({ kind, variant }) => [kind, variant])) {
    for (const [key, linkAlike] of CLUES) {
      for (const alike of groupsOf(ofFault.filter(key), key)) linkAlike(alike, link);
    }
  }
}
