import type { SentAlert } from "@/lib/alerts/sent-alerts";
import type { Problem, ProblemEpisode } from "@/lib/findings/types";

/** A problem's episodes that overlap in time: one row of its history, however many places it took in. */
export interface Run {
  problem: Problem;
  /** Oldest first. */
  episodes: [ProblemEpisode, ...ProblemEpisode[]];
  began: string;
  /** When its last episode resolved. Null while one has not. */
  ended: string | null;
  alerts: SentAlert[];
}

/** Oldest first. An alert goes with the run during which it was raised, however late it arrived. */
export function listRuns(problem: Problem, alerts: readonly SentAlert[]): Run[] {
  const runs: Run[] = [];
  for (const episode of problem.episodes.toReversed()) {
    const { began, resolved_at: ended } = episode;
    const last = runs.at(-1);
    if (last && (last.ended === null || began <= last.ended)) {
      last.episodes.push(episode);
      if (last.ended !== null && (ended === null || ended > last.ended)) last.ended = ended;
    } else {
      runs.push({ problem, episodes: [episode], began, ended, alerts: [] });
    }
  }
  const ids = new Set(problem.findings.map(({ id }) => id));
  for (const alert of alerts) {
    if (alert.event === "resolved" || !alert.findingIds.some((id) => ids.has(id))) continue;
    const run = runs.findLast(({ began }) => Date.parse(began) <= alert.queuedAt);
    // A later alert is about a relapse that the range leaves out.
    if (run && (run.ended === null || alert.queuedAt <= Date.parse(run.ended))) run.alerts.push(alert);
  }
  return runs;
}
