import { isDeepStrictEqual } from "node:util";
import type { SpanNode } from "@/lib/store/span-tree";
import { DAY, floorTo, HOUR, MINUTE, NO_END } from "@/lib/time/units";
import { sumOf } from "../rates";
import type { Inputs } from "./inputs";

/** Rounds are seconds apart, so findings older than this are behind however little has arrived. */
const STALE_AFTER = 2 * MINUTE;

/** A live turn arrives within this long. */
const IN_TIME = MINUTE;

/** Live traffic comes in bursts of up to this many times its usual pace. */
const BURST = 3;

/** Fewer turns than this make no rate. */
const FEW_TURNS = 5;

function countRowsBefore(nodes: readonly SpanNode[], time: number): number {
  return sumOf(nodes, (node) => {
    if (node.to <= time) return node.rows;
    return node.from < time ? countRowsBefore(node.children, time) : 0;
  });
}

function countRowsSince({ snapshot: { days } }: Inputs, time: number): number {
  return countRowsBefore(days, NO_END) - countRowsBefore(days, time);
}

const startOfLive = ({ given }: Inputs): number => floorTo(given.now - IN_TIME, MINUTE);

/** How many turns have come or gone that are dated well before `earlier`. */
export function countLate(earlier: Inputs, later: Inputs): number {
  const countOld = ({ snapshot }: Inputs): number => countRowsBefore(snapshot.days, startOfLive(earlier));
  return Math.abs(countOld(later) - countOld(earlier));
}

/**
 * Whether all that has changed since `covered` is a moment's live traffic, and no import or new setting. Some fleets send
 * late turns all the time: `usuallyLate` is how many each round finds.
 */
export function keepsPace(covered: Inputs, current: Inputs, usuallyLate: number): boolean {
  const { now } = covered.given;
  const [liveFrom, hourAgo] = [startOfLive(covered), floorTo(now - HOUR, MINUTE)];
  const listFixed = ({ prices, given, events }: Inputs): unknown[] => [
    prices,
    given.thresholds,
    given.budgets,
    events.filter(({ from }) => from + DAY <= hourAgo),
  ];
  const pace = Math.max(...[hourAgo, liveFrom].map((from) => countRowsSince(covered, from) / (now - from)));
  // Where nothing is running, even one turn is an import.
  const isUsual = (change: number, usual: number): boolean =>
    change < Math.max(pace > 0 ? FEW_TURNS : 1, BURST * usual);
  const elapsed = current.given.now - now;
  const added = Math.abs(countRowsSince(current, liveFrom) - countRowsSince(covered, liveFrom));
  return (
    elapsed < STALE_AFTER &&
    isUsual(added, pace * (elapsed + IN_TIME)) &&
    isUsual(countLate(covered, current), usuallyLate) &&
    isDeepStrictEqual(listFixed(covered), listFixed(current))
  );
}
