import type { Episode } from "./episodes/episode";

/** The outcomes of an episode's turns, or undefined for any. */
export function listOutcomes({ outcomes, narrowedTo }: Episode): readonly string[] | undefined {
  return outcomes ?? narrowedTo?.outcome;
}

/** For two episodes in one place at one time. */
function shareTurns(a: Episode, b: Episode): boolean {
  const [ofA, ofB] = [listOutcomes(a), listOutcomes(b)];
  return (
    (!ofA || !ofB || ofA.some((outcome) => ofB.includes(outcome))) &&
    (["provider", "session", "user"] as const).every((name) => {
      const [inA, inB] = [a.where[name], b.where[name]];
      return inA === undefined || inB === undefined || inA === inB;
    })
  );
}

/** The pairs of episodes that are about some of the same turns, once for each place where they are. */
export function findSharedTurns(all: readonly Episode[]): [Episode, Episode][] {
  const running = new Map<number, Episode[]>();
  const pairs: [Episode, Episode][] = [];
  for (const episode of all.toSorted((a, b) => a.span.from - b.span.from)) {
    if (listOutcomes(episode)?.length === 0) continue;
    for (const { key } of episode.places) {
      const others = running.get(key)?.filter(({ span }) => span.to > episode.span.from) ?? [];
      for (const other of others) if (shareTurns(other, episode)) pairs.push([other, episode]);
      running.set(key, [...others, episode]);
    }
  }
  return pairs;
}
