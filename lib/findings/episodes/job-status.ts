import type { Settings } from "@/lib/settings/settings";
import type { Store } from "@/lib/store/store";
import { iso, MINUTE } from "@/lib/time/units";
import type { Episodes } from "./episodes";
import { readInputs } from "./inputs";
import { keepsPace } from "./pace";

export const STUCK_AFTER = 5 * MINUTE;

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

/** Start this before reading the findings that it speaks for: a round that ends in between then only makes it cautious. */
export async function readJobStatus(
  { store, settings, episodes }: { store: Store; settings: Settings; episodes: Episodes },
  now: number,
): Promise<JobStatus> {
  const { covered, usuallyLate, finishedAt, error } = episodes.rounds;
  const [{ asOf, runs }, current] = await Promise.all([episodes.read(), readInputs(store, settings, now)]);
  const isFirst = current.snapshot.days.length > 0 && covered?.snapshot.days.length === 0;
  const evaluatedAt = asOf === null || isFirst ? null : (covered?.given.now ?? asOf);
  return {
    evaluated_at: evaluatedAt === null ? null : iso(evaluatedAt),
    behind: !covered || isFirst || !keepsPace(covered, current, usuallyLate),
    stuck: now - Math.max(finishedAt, asOf ?? 0) > STUCK_AFTER,
    error,
    detectors: runs.map(({ detector, milliseconds, error }) => ({
      detector,
      duration_ms: Math.round(milliseconds),
      error,
    })),
  };
}
