import { hash } from "node:crypto";
import { MINUTE, SECOND } from "@/lib/time/units";
import { CLOCK_DETECTORS, DETECTOR_NAMES, type DetectorName } from "../evaluation/detectors";
import { longEpisodes, WEEK, type WeekEvaluator, weekStart } from "../evaluation/week";
import { fingerprintWeek, type Inputs, weeksToJudge } from "./inputs";
import type { StoredWeek, StoredWeeks } from "./stored-weeks";

/** While a long history is being judged, this week is still looked at this often, so that live faults alert. */
const LONGEST_NEGLECT = 15 * SECOND;

/** How often a failed detector is tried again, and one that watches the clock is run. */
const RERUN_AFTER = MINUTE;

export interface Work {
  weeks: StoredWeeks;
  evaluateWeek: WeekEvaluator;
  readInputs(): Promise<Inputs>;
}

function dueDetectors(stored: StoredWeek | undefined, inputs: string, now: number): readonly DetectorName[] {
  if (stored?.inputs !== inputs) return DETECTOR_NAMES;
  if (Math.abs(now - stored.evaluatedAt) < RERUN_AFTER) return [];
  const failed = stored.runs.filter(({ error }) => error !== null).map(({ detector }) => detector);
  return [...new Set([...failed, ...(now < stored.start + WEEK ? CLOCK_DETECTORS : [])])];
}

/** Judges a week again if anything behind it has changed, and says whether it did. */
async function refresh(work: Work, all: Map<number, StoredWeek>, start: number, from: Inputs): Promise<boolean> {
  const { prices, given } = from;
  const stored = all.get(start);
  const carried = longEpisodes(all.get(start - WEEK)?.episodes ?? [], start);
  const inputs = `${fingerprintWeek(start, from)} ${hash("sha256", JSON.stringify(carried), "base64url")}`;
  const detectors = dueDetectors(stored, inputs, given.now);
  if (detectors.length === 0) return false;

  const { episodes, runs } = await work.evaluateWeek({ start, filters: {}, detectors, carried, prices, given });
  // A detector that failed has seen nothing, so what it found before stands.
  const failed = runs.filter(({ error }) => error !== null).map(({ detector }) => detector);
  const isRenewed = ({ detector }: { detector: DetectorName }): boolean =>
    detectors.includes(detector) && !failed.includes(detector);
  const week: StoredWeek = {
    start,
    inputs,
    evaluatedAt: given.now,
    episodes: [...(stored?.episodes ?? []).filter((episode) => !isRenewed(episode)), ...episodes.filter(isRenewed)],
    runs: [...(stored?.runs ?? []).filter(({ detector }) => !detectors.includes(detector)), ...runs],
  };
  await work.weeks.save(week);
  all.set(start, week);
  return true;
}

/** Makes the stored episodes cover all that had been written when it was called, and answers what that was. */
export async function catchUp(work: Work, signal: AbortSignal): Promise<Inputs> {
  const covered = await work.readInputs();
  let inputs = covered;
  const all = new Map((await work.weeks.read()).map((week) => [week.start, week]));
  const starts = weeksToJudge(inputs);
  const emptied = [...all.keys()].filter((start) => !starts.includes(start));
  await work.weeks.remove(emptied);
  for (const start of emptied) all.delete(start);

  const thisWeek = weekStart(inputs.given.now);
  let lastLook = performance.now();
  for (const start of starts) {
    signal.throwIfAborted();
    if (!(await refresh(work, all, start, inputs)) || start >= thisWeek) continue;
    inputs = await work.readInputs();
    if (performance.now() - lastLook < LONGEST_NEGLECT || !starts.includes(thisWeek)) continue;
    await refresh(work, all, thisWeek, inputs);
    lastLook = performance.now();
  }
  return covered;
}
