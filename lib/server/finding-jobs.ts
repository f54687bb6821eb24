import { setTimeout as sleep } from "node:timers/promises";
import { REST_FACTOR } from "@/lib/findings/episodes/rounds";
import { selectProblems } from "@/lib/findings/problems";
import { DAY, NO_END, SECOND } from "@/lib/time/units";
import { type App, datasetOf, type Job, stateOf } from "./app";

const LONGEST_REST = 10 * SECOND;

/** The longest range that pages offer at one click. */
const READ_AHEAD = 30 * DAY;

/** Brings the turns of new episodes into memory, so that no reader has to wait for them. */
async function readAhead(app: App): Promise<void> {
  const { episodes } = await app.episodes.read();
  const read = stateOf(app, "episodes read ahead", () => new WeakSet<object>());
  if (read.has(episodes)) return;
  read.add(episodes);
  const now = Date.now();
  await selectProblems(app, await datasetOf(app), episodes, { from: now - READ_AHEAD, to: NO_END, filters: {} }, now);
}

async function findEpisodes(app: App, signal: AbortSignal): Promise<void> {
  const { episodes } = app;
  const stop = (): void => episodes.stop();
  signal.addEventListener("abort", stop);
  const start = performance.now();
  try {
    const { covered } = episodes.rounds;
    await episodes.keepUp();
    // A round that gave way to an import has covered nothing.
    if (episodes.rounds.covered !== covered) await readAhead(app);
    // While turns stream in there is always more to do, and ingest needs the cores.
    await sleep(Math.min(REST_FACTOR * (performance.now() - start), LONGEST_REST), undefined, { signal });
  } catch (error) {
    if (!signal.aborted) throw error;
  } finally {
    signal.removeEventListener("abort", stop);
  }
}

export const FINDING_JOBS: readonly Job[] = [{ name: "find episodes", every: 4 * SECOND, run: findEpisodes }];
