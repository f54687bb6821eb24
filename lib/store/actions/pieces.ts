import { floorTo, MINUTE, type Span } from "@/lib/time/units";
import type { Snapshot } from "../snapshot";
import { FINGERPRINT_MODULUS, overlaps, type SpanNode } from "../span-tree";
import { ACTION_LENGTH } from "./definition";
import { FATES } from "./fates-rollup";

/** Turns are often this late, so a build leaves the latest to be read raw. */
const USUAL_DELAY = 5 * MINUTE;
const HORIZON_STEP = 15 * MINUTE;

/** A day of `FATES` as the turns before `horizon` leave it. */
export interface FatesPiece {
  day: Span;
  build: number;
  horizon: number;
}

/** How far a build of the day that is made at the time `at` reads. */
export function horizonAt(day: Span, at: number): number {
  return Math.min(day.to + ACTION_LENGTH, floorTo(at - USUAL_DELAY, HORIZON_STEP));
}

/** Of a span of whole minutes. It is 0 for one with no rows. */
export function fingerprintWithin(nodes: readonly SpanNode[], span: Span): number {
  let sum = 0;
  for (const node of nodes) {
    if (!overlaps(node, span)) continue;
    const isWhole = node.children.length === 0 || (span.from <= node.from && node.to <= span.to);
    sum = (sum + (isWhole ? node.fingerprint : fingerprintWithin(node.children, span))) % FINGERPRINT_MODULUS;
  }
  return sum;
}

/** Of all the turns that a build read: those of the days around, or all earlier ones if an id went back further. */
export function fingerprintRead({ days }: Snapshot, day: Span, horizon: number, wentBack: boolean): number {
  const read = { from: wentBack ? 0 : day.from - 2 * ACTION_LENGTH, to: horizon };
  // The two must differ even while there is no earlier turn, or one that came later would go unnoticed.
  return (fingerprintWithin(days, read) + Number(wentBack)) % FINGERPRINT_MODULUS;
}

/** The day's latest piece, if the turns that it was worked out from are still as they were. */
export function currentPiece(snapshot: Snapshot, day: Span): FatesPiece | undefined {
  const latest = snapshot.latestBuild(FATES, day);
  if (!latest) return undefined;
  const horizon = horizonAt(day, latest.build / 1000);
  const isCurrent = [false, true].some(
    (wentBack) => fingerprintRead(snapshot, day, horizon, wentBack) === latest.fingerprint,
  );
  return isCurrent ? { day, build: latest.build, horizon } : undefined;
}

/** Whether turns between the piece's horizon and `until` can have changed it. */
export function isOvertaken({ days }: Snapshot, { day, horizon }: FatesPiece, until: number): boolean {
  const to = Math.min(until, day.to + ACTION_LENGTH);
  return horizon < to && fingerprintWithin(days, { from: horizon, to }) !== 0;
}
