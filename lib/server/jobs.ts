import { setTimeout as sleep } from "node:timers/promises";
import { ALERT_JOBS } from "@/lib/alerts/jobs";
import { DATA_JOBS } from "@/lib/data/jobs";
import { SOURCE_JOBS } from "@/lib/sources/jobs";
import { inLane } from "@/lib/store/lanes";
import type { App, Job } from "./app";
import { DAMAGE_JOBS } from "./damage-jobs";
import { FINDING_JOBS } from "./finding-jobs";
import { ROLLUP_JOBS } from "./rollup-jobs";

const JOBS: readonly Job[] = [
  ...ROLLUP_JOBS,
  ...SOURCE_JOBS,
  ...FINDING_JOBS,
  ...ALERT_JOBS,
  ...DATA_JOBS,
  ...DAMAGE_JOBS,
];

async function repeat(job: Job, app: App, signal: AbortSignal): Promise<void> {
  while (!signal.aborted) {
    await sleep(job.every, undefined, { signal }).catch(() => undefined);
    if (signal.aborted && !job.flushes) return;
    await job.run(app, signal).catch((err: unknown) => app.log.error({ err, job: job.name }, "Background work failed"));
  }
}

/** Starts the background work, and returns what stops it. */
export function startJobs(app: App): () => Promise<void> {
  const stopping = new AbortController();
  const running = JOBS.map((job) => inLane("jobs", () => repeat(job, app, AbortSignal.any([stopping.signal]))));
  return async () => {
    stopping.abort();
    await Promise.all(running);
  };
}
