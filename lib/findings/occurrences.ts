import type { Unread } from "@/lib/queries/findings/candidates";
import type { ChainTurn } from "@/lib/queries/findings/chain-turns";
import { MOST_SESSIONS_NAMED } from "@/lib/queries/findings/worst-sessions";
import type { Span } from "@/lib/time/units";
import type { Detection, Timing } from "./detection";
import { traceEvents } from "./event-history";
import { type Activity, activities, type Facts } from "./facts";
import { groupsOf } from "./rates";
import { type Thresholds, thresholdsFor } from "./thresholds";

/** This many faults in quick succession are a habit, however rare they were before. */
const LATEST_FEW = 10;

/** Turns of one session, oldest first, that together show a fault. */
export type Run = readonly [ChainTurn, ...ChainTurn[]];

export function lastOf(run: Run): ChainTurn {
  return run.at(-1) ?? run[0];
}

export function spanOfRun(run: Run): Span {
  return { from: run[0].ts, to: lastOf(run).ts + 1 };
}

/** How many times larger its last request is than its first. */
export function measureGrowth(run: Run): number {
  return (lastOf(run).bytes ?? 0) / (run[0].bytes ?? 1);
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

/** A place's activity, and the thresholds that hold there. */
export type JudgedPlace = Activity & { thresholds: Thresholds };

export async function placesByKey(facts: Facts): Promise<Map<number, JudgedPlace>> {
  const all = await facts.read(activities);
  return new Map(
    all.map((each) => [each.key, { ...each, thresholds: thresholdsFor(facts.thresholds, each.place.service) }]),
  );
}

export function nameSessions(worstFirst: readonly string[]): Pick<Detection, "sessions" | "allSessions"> {
  const allSessions = [...new Set(worstFirst)].filter(Boolean);
  return { sessions: allSessions.slice(0, MOST_SESSIONS_NAMED), allSessions };
}

/** One episode of like runs at one place. */
export interface Occurrences {
  activity: JudgedPlace;
  /** Worst first. */
  runs: [Run, ...Run[]];
  /** "at least " when some of its candidates went unread. */
  atLeast: string;
  detection: Timing & Pick<Detection, "where" | "turnCount" | "impact" | "sessions" | "allSessions" | "outcomes">;
}

interface Found {
  runs: readonly Run[];
  badness: (run: Run) => number;
  unread: readonly Unread[];
  /** What shows recovery in each bucket of a place, if not all its turns. */
  among?: (activity: Activity) => number[];
}

export async function occurrences(facts: Facts, { runs, badness, unread, among }: Found): Promise<Occurrences[]> {
  const places = await facts.read(placesByKey);
  return groupsOf(runs, (run) => run[0].place).flatMap((alike) => {
    const activity = places.get(alike[0][0].place);
    if (!activity) return [];
    const episodes = traceEvents(facts, {
      service: activity.place.service,
      events: alike.map((run) => ({ ...spanOfRun(run), count: run.length, run })),
      traffic: { ...activity.series, total: among?.(activity) ?? activity.series.turns },
      unread: unread.filter(({ place }) => place === activity.key),
    });
    return episodes.map(({ events, timing, isPartial }) => {
      const own = events.map(({ run }) => run) as [Run, ...Run[]];
      const turns = own.flat();
      own.sort((a, b) => badness(b) - badness(a) || lastOf(b).ts - lastOf(a).ts);
      const detection = {
        ...timing,
        ...nameSessions(own.map(([{ session }]) => session)),
        where: activity.place,
        outcomes: [...new Set(turns.map((turn) => turn.outcome))],
        turnCount: { among: "listed" as const, turns },
        impact: { at_least: isPartial },
      };
      return { activity, runs: own, atLeast: isPartial ? "at least " : "", detection };
    });
  });
}

/** The first moment from `time` on at which a place had traffic that no fast clock dated, or null. */
export function findTrafficAfter({ series }: Activity, time: number): number | null {
  const bucket = series.confirmed_ts.findIndex((reached) => reached >= time);
  return bucket < 0 ? null : Math.max(time, Math.min(series.first_ts[bucket] ?? 0, series.confirmed_ts[bucket] ?? 0));
}

/** Whether at least `least` faults are half of their occasions: in all, or among the latest few. Parts come oldest first. */
export function isHabit(parts: readonly (readonly [faults: number, occasions: number])[], least: number): boolean {
  let [faults, occasions] = [0, 0];
  for (const part of parts.toReversed()) {
    [faults, occasions] = [faults + part[0], occasions + part[1]];
    if (faults >= Math.max(least, LATEST_FEW) && 2 * faults >= occasions) return true;
  }
  return faults >= least && 2 * faults >= occasions;
}
