import { type ChainTurn, LEADS_PER_SITE, type Lead } from "@/lib/queries/findings/chain-turns";
import { bucketAt } from "@/lib/queries/findings/timeline";
import type { Span } from "@/lib/time/units";
import { anyRule, courseOf } from "./course";
import { type Draft, type Timing, timingOf } from "./draft";
import { groupsOf, sumOf } from "./rates";
import { type Scene, type Survey, trafficOf } from "./survey";

/** Reading a session turn by turn costs a few milliseconds, so one detector reads no more than this. */
const MOST_LEADS = 40;
const MOST_SESSIONS_NAMED = 5;

export interface Shortlist<Found> {
  leads: Found[];
  /** Whether a site had more leads than these. */
  unread(site: number): boolean;
}

/** The best of leads that come best first, taken from each site in turn so that a busy one does not crowd out the rest. */
export function shortlist<Found extends Lead>(all: readonly Found[], most = MOST_LEADS): Shortlist<Found> {
  const ranked = groupsOf(all, (lead) => lead.site)
    .flatMap((leads) => leads.map((lead, rank) => ({ lead, rank })))
    .sort((a, b) => a.rank - b.rank || b.lead.score - a.lead.score);
  const cutOff = ranked.filter(({ rank }, index) => index >= most || rank + 1 >= LEADS_PER_SITE);
  return {
    leads: ranked.slice(0, most).map(({ lead }) => lead),
    unread: (site) => cutOff.some(({ lead }) => lead.site === site),
  };
}

/** The timing of events of which each one is a fault, against the traffic of these scenes. */
export function timingOfEvents(
  { timeline, thresholds }: Survey,
  around: readonly Scene[],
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
    spells: [{ first: timeline.first, last: bad.length - 1 }],
    began: 0,
    reopened: false,
    resolvedAt: null,
  };
  const course = courseOf({ ...traffic, bad, total }, anyRule(thresholds), timeline.first);
  return timingOf(timeline, course ?? whole, { first_ts, last_ts });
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

/** Like runs at one site. */
export interface Occurrences {
  scene: Scene;
  /** Worst first. */
  runs: [Run, ...Run[]];
  /** "At least " when some of the site's leads went unread. */
  atLeast: string;
  draft: Timing & Pick<Draft, "where" | "toll" | "impact" | "sessions" | "outcomes">;
}

export function tollOfTurns(turns: readonly ChainTurn[]): Draft["toll"] {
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
  /** Whether a site had more leads than were read. */
  unread: (site: number) => boolean;
}

export function occurrences(survey: Survey, all: readonly Scene[], { runs, badness, unread }: Found): Occurrences[] {
  const distinct = groupsOf(runs, (run) => [run[0].chain, run[0].ts]).map(([run]) => run);
  const inRange = distinct.filter((run) => lastOf(run).ts >= survey.timeline.range.from);
  const worstFirst = inRange.sort((a, b) => badness(b) - badness(a) || lastOf(b).ts - lastOf(a).ts);
  return groupsOf(worstFirst, (run) => lastOf(run).site).flatMap((alike) => {
    const scene = all.find(({ key }) => key === lastOf(alike[0]).site);
    if (!scene) return [];
    const [turns, partial] = [alike.flat(), unread(scene.key)];
    const timing = timingOfEvents(survey, [scene], alike.map(spanOfRun));
    const draft = {
      ...timing,
      began: partial ? null : timing.began,
      where: scene.site,
      outcomes: [...new Set(turns.map((turn) => turn.outcome))],
      toll: tollOfTurns(turns),
      impact: { at_least: partial },
      sessions: [...new Set(alike.flatMap((run) => run[0].session || []))].slice(0, MOST_SESSIONS_NAMED),
    };
    return { scene, runs: alike, atLeast: partial ? "at least " : "", draft };
  });
}
