import type { Episode } from "./episodes/episode";
import type { Kind } from "./kinds";

/** These see one burst of spend from different sides, whatever the outcomes of its turns. */
const ABOUT_SPEND: readonly Kind[] = ["runaway_session", "heavy_user", "free_cost_rise", "spend_rise"];

const isAboutSpend = ({ kind }: Episode): boolean => ABOUT_SPEND.includes(kind);

/** The outcomes of an episode's turns, or undefined for any. */
export function listOutcomes({ outcomes, narrowedTo }: Episode): readonly string[] | undefined {
  return outcomes ?? narrowedTo?.outcome;
}

/** For two episodes in one place at one time. */
function shareTurns(a: Episode, b: Episode): boolean {
  const [ofA, ofB] = [listOutcomes(a), listOutcomes(b)];
  const shareOutcomes = ofA && ofB ? ofA.some((outcome) => ofB.includes(outcome)) : (ofA ?? ofB)?.length !== 0;
  return (
    (shareOutcomes || (isAboutSpend(a) && isAboutSpend(b))) &&
    (["provider", "session"] as const).every((name) => {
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
    if (listOutcomes(episode)?.length === 0 && !isAboutSpend(episode)) continue;
    for (const { key } of episode.places) {
      const others = running.get(key)?.filter(({ span }) => span.to > episode.span.from) ?? [];
      for (const other of others) if (shareTurns(other, episode)) pairs.push([other, episode]);
      running.set(key, [...others, episode]);
    }
  }
  return pairs;
}
