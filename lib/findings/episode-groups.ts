import { type Episode, startTime } from "./episodes/episode";
import { KINDS, type Kind } from "./kinds";
import { groupsOf } from "./rates";
import { beginTogether, isChronic, linkByCause } from "./same-cause";
import { findSharedTurns, listOutcomes } from "./shared-turns";

/** These follow from any fault in the turns, so two of them need not have one cause. */
const CONSEQUENCES: readonly Kind[] = ["paid_broken", "futile_retry"];

type Pair = readonly [Episode, Episode];

/** Episodes that are linked, directly or through others. */
class Linked {
  readonly #parents = new Map<Episode, Episode>();

  /** The one that stands for its group. */
  root(episode: Episode): Episode {
    let root = episode;
    for (let parent = this.#parents.get(root); parent; parent = this.#parents.get(root)) {
      this.#parents.set(root, this.#parents.get(parent) ?? parent);
      root = parent;
    }
    return root;
  }

  link(a: Episode, b: Episode): void {
    const [rootA, rootB] = [this.root(a), this.root(b)];
    if (rootA !== rootB) this.#parents.set(rootB, rootA);
  }

  groups(all: readonly Episode[]): Episode[][] {
    return [...Map.groupBy(all, (episode) => this.root(episode)).values()];
  }
}

const isNote = ({ severity }: Episode): boolean => severity === "info";
const isAboutAllTurns = (episode: Episode): boolean => listOutcomes(episode) === undefined;

/** Those that a more specific episode accounts for, and whose own kind or start is no clue to their cause. */
function findExplained(pairs: readonly Pair[]): Set<Episode> {
  const explained = new Set<Episode>();
  for (const pair of pairs) {
    const [cause, effect] = pair.toSorted((a, b) => KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind)) as [
      Episode,
      Episode,
    ];
    if (cause.kind === effect.kind || isNote(cause) || isAboutAllTurns(cause)) continue;
    if (CONSEQUENCES.includes(effect.kind) || isChronic(effect)) explained.add(effect);
  }
  return explained;
}

/**
 * A standing fault in all of a route's turns shares them with whatever else happens there. It is no cause of a fault that
 * mostly shows elsewhere, such as a provider's outage, and would otherwise tie every such outage to the next.
 */
function dropBystanders(pairs: readonly Pair[], all: readonly Episode[], causes: Linked): Pair[] {
  const sizes = new Map(causes.groups(all).flatMap((group) => group.map((episode) => [episode, group.length])));
  const isDoubtful = ([a, b]: Pair): boolean => (isAboutAllTurns(a) || isAboutAllTurns(b)) && !beginTogether(a, b);
  const standingFirst = (a: Episode, b: Episode): number =>
    Number(isAboutAllTurns(b)) - Number(isAboutAllTurns(a)) || startTime(a) - startTime(b);
  const doubtful = pairs.filter(isDoubtful).map((pair) => pair.toSorted(standingFirst) as [Episode, Episode]);
  const byCauses = [...Map.groupBy(doubtful, ([standing]) => causes.root(standing)).values()].flatMap((ofStanding) => [
    ...Map.groupBy(ofStanding, ([, other]) => causes.root(other)).values(),
  ]);
  const borneOut = byCauses.flatMap((alike) => {
    const others = new Set(alike.map(([, other]) => other));
    return alike.filter(([, other]) => 2 * others.size > (sizes.get(other) ?? 0));
  });
  return [...pairs.filter((pair) => !isDoubtful(pair)), ...borneOut];
}

/** Gathers episodes by cause. Notes join a problem, but never tie two together. */
export function groupEpisodes(all: readonly Episode[]): Episode[][] {
  const linked = new Linked();
  const shared = findSharedTurns(all);
  const explained = findExplained(shared);
  linkByCause(
    all.filter((episode) => !explained.has(episode)),
    (a, b) => linked.link(a, b),
  );

  const pairs = dropBystanders(shared, all, linked);
  for (const [a, b] of pairs) if (!isNote(a) && !isNote(b)) linked.link(a, b);
  const alarming = new Set(all.filter((episode) => !isNote(episode)).map((episode) => linked.root(episode)));
  const isAlarming = (episode: Episode): boolean => alarming.has(linked.root(episode));
  for (const [a, b] of pairs) {
    if (isAlarming(a) !== isAlarming(b)) isAlarming(a) ? linked.link(a, b) : linked.link(b, a);
  }
  for (const [a, b] of pairs) if (!isAlarming(a) && !isAlarming(b)) linked.link(a, b);
  return linked.groups(all);
}

const grouped = new WeakMap<readonly Episode[], Episode[][]>();

/**
 * The episodes of each problem, whatever the range. Muting one finding never hides another, so what each mute covers
 * keeps apart, and ties nothing together. `nameMute` is undefined for an episode that is not muted.
 */
export function groupByProblem(
  all: readonly Episode[],
  nameMute: (episode: Episode) => string | undefined,
): Episode[][] {
  const groups = grouped.get(all) ?? groupEpisodes(all);
  grouped.set(all, groups);
  return groups.flatMap((group) => {
    const parts = groupsOf(group, nameMute);
    return parts.flatMap((part) => (parts.length === 1 || nameMute(part[0]) ? [part] : groupEpisodes(part)));
  });
}
