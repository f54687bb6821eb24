import { isDeepStrictEqual } from "node:util";
import type { Settings } from "@/lib/settings/settings";
import type { SpanNode } from "@/lib/store/span-tree";
import type { Store } from "@/lib/store/store";
import { DAY, floorTo, HOUR, iso, MINUTE, NO_END } from "@/lib/time/units";
import { sumOf } from "../rates";
import type { Episodes } from "./episodes";
import { type Inputs, readInputs } from "./inputs";

/** Rounds are seconds apart, so findings older than this are behind however little has arrived. */
const STALE_AFTER = 2 * MINUTE;
export const STUCK_AFTER = 5 * MINUTE;

/** What a live fleet sends between two rounds, as shares of its last hour: new turns, and late ones or refunds. */
const MOST_NEW = 0.25;
const MOST_LATE = 0.01;
/** A quiet fleet has no pace to go by. Fewer turns than this make no rate. */
const FEW_TURNS = 5;

/** How far the stored findings can be trusted. */
export interface JobStatus {
  /** They cover what had arrived by then. Null before the first evaluation. */
  evaluated_at: string | null;
  /** More is unjudged than the few seconds of turns that a live fleet always has. */
  behind: boolean;
  /** The job has got nowhere for five minutes. */
  stuck: boolean;
  /** Why its last round did not finish. */
  error: string | null;
  detectors: { detector: string; duration_ms: number; error: string | null }[];
}

function countRowsBefore(nodes: readonly SpanNode[], time: number): number {
  return sumOf(nodes, (node) => {
    if (node.to <= time) return node.rows;
    return node.from < time ? countRowsBefore(node.children, time) : 0;
  });
}

/** Whether all that has changed since `covered` is a moment's live traffic, and no import or new setting. */
function keepsPace(covered: Inputs, current: Inputs): boolean {
  const liveFrom = floorTo(covered.given.now - HOUR, MINUTE);
  const listFixed = ({ prices, given, events }: Inputs): unknown[] => [
    prices,
    given.thresholds,
    given.budgets,
    events.filter(({ from }) => from + DAY <= liveFrom),
  ];
  const countRows = ({ snapshot: { days } }: Inputs): { old: number; live: number } => {
    const old = countRowsBefore(days, liveFrom);
    return { old, live: countRowsBefore(days, NO_END) - old };
  };
  const [before, after] = [countRows(covered), countRows(current)];
  const isWithin = (change: number, share: number): boolean =>
    Math.abs(change) < Math.max(FEW_TURNS, share * before.live);
  return (
    current.given.now - covered.given.now < STALE_AFTER &&
    isWithin(after.live - before.live, MOST_NEW) &&
    isWithin(after.old - before.old, MOST_LATE) &&
    isDeepStrictEqual(listFixed(covered), listFixed(current))
  );
}

/** Start this before reading the findings that it speaks for: a round that ends in between then only makes it cautious. */
export async function readJobStatus(
  { store, settings, episodes }: { store: Store; settings: Settings; episodes: Episodes },
  now: number,
): Promise<JobStatus> {
  const { covered, finishedAt, error } = episodes.rounds;
  const [{ asOf, runs }, current] = await Promise.all([episodes.read(), readInputs(store, settings, now)]);
  const isFirst = current.snapshot.days.length > 0 && covered?.snapshot.days.length === 0;
  const evaluatedAt = asOf === null || isFirst ? null : (covered?.given.now ?? asOf);
  return {
    evaluated_at: evaluatedAt === null ? null : iso(evaluatedAt),
    behind: !covered || isFirst || !keepsPace(covered, current),
    stuck: now - Math.max(finishedAt, asOf ?? 0) > STUCK_AFTER,
    error,
    detectors: runs.map(({ detector, milliseconds, error }) => ({
      detector,
      duration_ms: Math.round(milliseconds),
      error,
    })),
  };
}
