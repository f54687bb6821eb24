import { setTimeout as sleep } from "node:timers/promises";
import { REST_FACTOR } from "@/lib/findings/episodes/rounds";
import { SECOND } from "@/lib/time/units";
import type { App, Job } from "./app";

const LONGEST_REST = 10 * SECOND;

async function findEpisodes({ episodes }: App, signal: AbortSignal): Promise<void> {
  const stop = (): void => episodes.stop();
  signal.addEventListener("abort", stop);
  const start = performance.now();
  try {
    await episodes.keepUp();
    // While turns stream in there is always more to do, and ingest needs the cores.
    await sleep(Math.min(REST_FACTOR * (performance.now() - start), LONGEST_REST), undefined, { signal });
  } catch (error) {
    if (!signal.aborted) throw error;
  } finally {
    signal.removeEventListener("abort", stop);
  }
}

export const FINDING_JOBS: readonly Job[] = [{ name: "find episodes", every: 4 * SECOND, run: findEpisodes }];
