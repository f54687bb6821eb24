import type { Evaluation } from "../evaluation/evaluate";
import { OVERLAP } from "../evaluation/week";
import { groupsOf } from "../rates";
import { type Episode, listParts, type Part } from "./episode";

/** An episode of which a later week saw only the end. The earlier looks still tell which its earlier turns are. */
function continued(earlier: Episode, later: Episode): Episode {
  const latestFrom = later.span.from;
  const before = listParts(earlier).filter(({ span }) => span.from < latestFrom);
  const trim = (part: Part): Part =>
    part.span.to > latestFrom ? { ...part, span: { from: part.span.from, to: latestFrom }, isTrimmed: true } : part;
  return {
    ...later,
    span: { from: earlier.span.from, to: later.span.to },
    firstSeen: earlier.firstSeen,
    onset: earlier.onset,
    reopened: earlier.reopened,
    trafficSince: earlier.trafficSince,
    earlier: before.map(trim),
    latestFrom,
  };
}

/** Adds one week's episodes of a finding to its earlier ones. Where both saw the same time, the later look stands. */
function addWeek(history: readonly Episode[], later: readonly Episode[], start: number): Episode[] {
  const [first, ...rest] = later.toSorted((a, b) => a.firstSeen - b.firstSeen);
  if (!first) return [...history];
  const isSeenAgain = ({ firstSeen, lastSeen }: Episode): boolean =>
    firstSeen >= first.span.from || (firstSeen >= start - OVERLAP && lastSeen >= first.span.from);
  const earlier = history.filter((episode) => !isSeenAgain(episode));
  const last = earlier.at(-1);
  const isStillOn = last?.resolvedAt === null && first.span.from <= start && last.span.to >= start - OVERLAP;
  if (last && (last.lastSeen >= first.span.from || isStillOn)) {
    return [...earlier.slice(0, -1), continued(last, first), ...rest];
  }
  return [...earlier, { ...first, reopened: first.reopened || Boolean(last?.resolvedAt) }, ...rest];
}

function endAt(episode: Episode, time: number): Episode {
  return episode.resolvedAt === null ? { ...episode, resolvedAt: Math.max(time, episode.lastSeen) } : episode;
}

/** The episodes of several weeks, each once. Those of one finding come together, oldest first. */
export function joinWeeks(weeks: readonly (Evaluation & { start: number })[]): Episode[] {
  const histories = new Map<string, Episode[]>();
  for (const { start, episodes, runs } of weeks) {
    for (const { findingId, at } of runs.flatMap(({ endings = [] }) => endings)) {
      const history = histories.get(findingId);
      if (history)
        histories.set(
          findingId,
          history.map((episode) => endAt(episode, at)),
        );
    }
    for (const ofFinding of groupsOf(episodes, ({ findingId }) => findingId)) {
      const { findingId } = ofFinding[0];
      histories.set(findingId, addWeek(histories.get(findingId) ?? [], ofFinding, start));
    }
  }
  return [...histories.values()].flat();
}
