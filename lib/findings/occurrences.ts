import { CANDIDATES_PER_PLACE, type Candidate, type ChainTurn } from "@/lib/queries/findings/chain-turns";
import { bucketAt } from "@/lib/queries/findings/timeline";
import type { Span } from "@/lib/time/units";
import { type Detection, type Timing, timingOf } from "./detection";
import { type Activity, type Facts, trafficOf } from "./facts";
import { anyRule, traceHistory } from "./history";
import { groupsOf, sumOf } from "./rates";

/** Reading a session turn by turn costs a few milliseconds, so one detector reads no more than this. */
const MOST_CANDIDATES = 40;
const MOST_SESSIONS_NAMED = 5;

export interface Shortlist<Found> {
  candidates: Found[];
  /** Whether a place had more candidates than these. */
  unread(place: number): boolean;
}

/** The best of candidates that come best first, taken from each place in turn so that a busy one does not crowd out the rest. */
export function shortlist<Found extends Candidate>(all: readonly Found[], most = MOST_CANDIDATES): Shortlist<Found> {
  const ranked = groupsOf(all, (candidate) => candidate.place)
    .flatMap((candidates) => candidates.map((candidate, rank) => ({ candidate, rank })))
    .sort((a, b) => a.rank - b.rank || b.candidate.score - a.candidate.score);
  const cutOff = ranked.filter(({ rank }, index) => index >= most || rank + 1 >= CANDIDATES_PER_PLACE);
  return {
    candidates: ranked.slice(0, most).map(({ candidate }) => candidate),
    unread: (place) => cutOff.some(({ candidate }) => candidate.place === place),
  };
}

/** The timing of events of which each one is a fault, against the traffic of these activities. */
export function timingOfEvents(
  { timeline, thresholds }: Facts,
  around: readonly Activity[],
  events: readonly Span[],
): Timing {
  const blank = (): number[] => timeline.starts.map(() => 0);
  const [bad, first_ts, last_ts] = [blank(), blank(), blank()];
  for (const { from, to } of events) {
    for (let bucket = bucketAt(timeline, from); bucket <= bucketAt(timeline, to - 1); bucket++) {
      bad[bucket] = (bad[bucket] ?? 0) + 1;
      first_ts[bucket] = Math.min(first_ts[bucket] || from, from);
      last_ts[bucket] = Math.max(last_ts[bucket] ?? 0, to - 1);
    }
  }
  const traffic = trafficOf(around);
  const total = bad.map((count, bucket) => Math.max(count, traffic.total[bucket] ?? 0));
  const whole = {
    first: 0,
    last: bad.length - 1,
    reopened: false,
    resolvedAt: null,
  };
  const history = traceHistory({ ...traffic, bad, total }, anyRule(thresholds), timeline.first).at(-1);
  return timingOf(timeline, history ?? whole, { first_ts, last_ts });
}

/** Turns of one session, oldest first, that together show a fault. */
export type Run = readonly [ChainTurn, ...ChainTurn[]];

export function lastOf(run: Run): ChainTurn {
  return run.at(-1) ?? run[0];
}

export function spanOfRun(run: Run): Span {
  return { from: run[0].ts, to: lastOf(run).ts + 1 };
}

/** The stretches of at least `least` turns in which each `follows` the one before. */
export function runsIn(
  turns: readonly ChainTurn[],
  least: number,
  follows: (turn: ChainTurn, before: ChainTurn) => boolean,
): Run[] {
  const runs: [ChainTurn, ...ChainTurn[]][] = [];
  for (const turn of turns) {
    const run = runs.at(-1);
    if (run && follows(turn, lastOf(run))) run.push(turn);
    else runs.push([turn]);
  }
  return runs.filter((run) => run.length >= least);
}

/** Like runs at one place. */
export interface Occurrences {
  activity: Activity;
  /** Worst first. */
  runs: [Run, ...Run[]];
  /** "At least " when some of the place's candidates went unread. */
  atLeast: string;
  detection: Timing & Pick<Detection, "where" | "turnCount" | "impact" | "sessions" | "outcomes">;
}

export function countListed(turns: readonly ChainTurn[]): Detection["turnCount"] {
  return {
    turns: turns.length,
    users: new Set(turns.flatMap((turn) => turn.user || [])).size,
    dollars: sumOf(turns, (turn) => turn.dollars ?? 0),
    unpriced: turns.filter((turn) => turn.dollars === null).length,
    partial: turns.filter((turn) => turn.partial).length,
  };
}

interface Found {
  runs: readonly Run[];
  badness: (run: Run) => number;
  /** Whether a place had more candidates than were read. */
  unread: (place: number) => boolean;
}

export function occurrences(facts: Facts, all: readonly Activity[], { runs, badness, unread }: Found): Occurrences[] {
  const distinct = groupsOf(runs, (run) => [run[0].chain, run[0].ts]).map(([run]) => run);
  const inRange = distinct.filter((run) => lastOf(run).ts >= facts.timeline.range.from);
  const worstFirst = inRange.sort((a, b) => badness(b) - badness(a) || lastOf(b).ts - lastOf(a).ts);
  return groupsOf(worstFirst, (run) => lastOf(run).place).flatMap((alike) => {
    const activity = all.find(({ key }) => key === lastOf(alike[0]).place);
    if (!activity) return [];
    const [turns, partial] = [alike.flat(), unread(activity.key)];
    const timing = timingOfEvents(facts, [activity], alike.map(spanOfRun));
    const detection = {
      ...timing,
      began: partial ? null : timing.began,
      where: activity.place,
      outcomes: [...new Set(turns.map((turn) => turn.outcome))],
      turnCount: countListed(turns),
      impact: { at_least: partial },
      sessions: [...new Set(alike.flatMap((run) => run[0].session || []))].slice(0, MOST_SESSIONS_NAMED),
    };
    return { activity, runs: alike, atLeast: partial ? "at least " : "", detection };
  });
}
