import { MINUTE } from "@/lib/time/units";
import type { FaultSeries, Rule, Stretch } from "./history";
import { CLEAR, sum, surprise } from "./rates";
import { excess, rateIn } from "./stretches";

/** An episode as far as it has been traced. */
export interface Run extends Stretch {
  /** Its latest rate, which healthy traffic must be clearly below. */
  level: number;
  /** The rate that healthy traffic must not pass. */
  limit: number;
}

/** The bucket in which a relapse begins can hold up to this much of the healthy time that had shown recovery. */
const LOST_TO_RELAPSE = 1.5 * MINUTE;

/** How much surprise it takes to say that a fault which was clear goes on: about 3 to 1. */
const GOES_ON = 1;

/** A long fault has many lulls, so it takes a clearer one to end it. */
function surpriseNeeded(badTurns: number): number {
  return Math.max(CLEAR, Math.log(badTurns) + 5);
}

/** A lull that the next stretch's own rate explains is a fall to that rate, and no recovery. */
function isLullBefore(counts: FaultSeries, run: Run, next: Stretch): boolean {
  const between = (values: readonly number[]): number => sum(values, run.last + 1, next.first - 1);
  const [bad, total, rate] = [between(counts.bad), between(counts.total), Math.min(0.5, rateIn(next, counts))];
  return bad >= total * rate || surprise(bad, total, rate) < CLEAR / 2;
}

/** When the traffic after a run, up to the next stretch if there is one, showed that it had ended. Silence shows nothing. */
export function findRecovery(counts: FaultSeries, rule: Rule, run: Run, next?: Stretch): number | null {
  if (next && isLullBefore(counts, run, next)) return null;
  const { first_ts, last_ts, confirmed_ts = last_ts } = counts;
  const [lost, healthyFor] = [next ? LOST_TO_RELAPSE : 0, rule.healthyMinutes * MINUTE];
  const [inFull, wait] = [surpriseNeeded(sum(counts.bad, run.first, run.last)), Math.max(0, healthyFor - lost)];
  const level = Math.min(0.5, run.level);
  const ranUntil = confirmed_ts[run.last] ?? 0;
  let [bad, total, since] = [0, 0, 0];
  const proof = (): number => (bad < total * level ? surprise(bad, total, level) : 0);

  for (let bucket = run.last + 1; bucket < (next?.first ?? counts.bad.length); bucket++) {
    const reached = confirmed_ts[bucket] ?? 0;
    bad += counts.bad[bucket] ?? 0;
    // Turns from a fast clock say nothing if they came while the fault still ran.
    if (!counts.total[bucket] || reached <= ranUntil) continue;
    const opened = Math.max(ranUntil, Math.min(first_ts[bucket] ?? 0, reached));
    since ||= opened;
    const [before, needed] = [proof(), inFull / (1 + lost / Math.max(healthyFor, reached - since))];
    total += counts.total[bucket] ?? 0;
    if (bad > Math.max(1, total * run.limit) || proof() < needed || reached < since + wait) continue;
    // The moment within the bucket, so that it hardly moves when buckets are later merged.
    const share = before < needed ? (needed - before) / (proof() - before) : 0;
    return Math.round(Math.max(since + wait, opened + share * (reached - opened)));
  }
  return null;
}

/** The buckets after a run, and before `end`, over which the rate stays above its limit, though not clearly by itself. */
export function findLingering(counts: FaultSeries, rule: Rule, run: Run, end: number): Stretch | undefined {
  let [bad, total, first, most] = [0, 0, 0, 0];
  let found: Stretch | undefined;
  for (let bucket = run.last + 1; bucket < end; bucket++) {
    bad += counts.bad[bucket] ?? 0;
    total += counts.total[bucket] ?? 0;
    if (bad > 0) first ||= bucket;
    const surplus = bad - total * run.limit;
    if (surplus <= most || excess(bad, total, run.limit, rule.least) < GOES_ON) continue;
    [found, most] = [{ first, last: bucket }, surplus];
  }
  return found && findRecovery(counts, rule, run, found) === null ? found : undefined;
}
