import { hash } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import { MINUTE, SECOND } from "@/lib/time/units";
import { fingerprintBudgets } from "../budgets/inputs";
import { BUDGET_DETECTORS, CLOCK_DETECTORS, DETECTOR_NAMES, type DetectorName } from "../evaluation/detectors";
import { isNews, listTold } from "../evaluation/news";
import { longEpisodes, OVERLAP, WEEK, weekStart } from "../evaluation/week";
import type { ImportWatch } from "./imports";
import { fingerprintWeek, type Inputs, weeksToJudge } from "./inputs";
import type { StoredWeek } from "./stored-weeks";
import { lookMeanwhile, type Work } from "./urgent-looks";

/** While a long history is being judged, this week is still judged in full this often. */
const LONGEST_NEGLECT = 15 * SECOND;

/** How often a failed detector is tried again, and one that watches the clock is run. */
const RERUN_AFTER = MINUTE;

function dueDetectors(stored: StoredWeek | undefined, inputs: string, now: number): readonly DetectorName[] {
  const withoutBudgets = (all: string): string => all.split(" ", 2).join(" ");
  if (!stored || withoutBudgets(stored.inputs) !== withoutBudgets(inputs)) return DETECTOR_NAMES;
  if (stored.inputs !== inputs) return BUDGET_DETECTORS;
  if (Math.abs(now - stored.evaluatedAt) < RERUN_AFTER) return [];
  const failed = stored.runs.filter(({ error }) => error !== null).map(({ detector }) => detector);
  return [...new Set([...failed, ...(now < stored.start + WEEK ? CLOCK_DETECTORS : [])])];
}

/** Judges a week again if anything behind it has changed, and says whether it did. */
async function refresh(work: Work, all: Map<number, StoredWeek>, start: number, from: Inputs): Promise<boolean> {
  const { prices, given } = from;
  const stored = all.get(start);
  const carried = longEpisodes(all.get(start - WEEK)?.episodes ?? [], start);
  const inputs = [
    fingerprintWeek(start, from),
    hash("sha256", JSON.stringify(carried), "base64url"),
    fingerprintBudgets(from.snapshot, { from: start - OVERLAP, to: start + WEEK }, given),
  ].join(" ");
  const detectors = dueDetectors(stored, inputs, given.now);
  if (detectors.length === 0) return false;

  const evaluation = work.evaluateWeek({ start, filters: {}, detectors, carried, prices, given });
  const added = await lookMeanwhile(work, all, evaluation, from);
  const { episodes, runs } = await evaluation;
  // A detector that failed has seen nothing, so what it found before stands.
  const failed = runs.filter(({ error }) => error !== null).map(({ detector }) => detector);
  const isRenewed = ({ detector }: { detector: DetectorName }): boolean =>
    detectors.includes(detector) && !failed.includes(detector);
  const [old, renewed] = [stored?.episodes ?? [], episodes.filter(isRenewed)];
  const found = [...old.filter((episode) => !isRenewed(episode)), ...renewed];
  // These come from later records than the week was judged on.
  const told = listTold(found);
  const later = added.filter((episode) => all.get(start)?.episodes.includes(episode) && isNews(told, episode));
  // The clock alone seldom changes anything, and readers keep what they worked out for as long as the list is the same.
  const isSame = stored?.inputs === inputs && isDeepStrictEqual(old.filter(isRenewed), renewed);
  const week: StoredWeek = {
    start,
    inputs: later.length > 0 ? `overtaken ${inputs}` : inputs,
    evaluatedAt: given.now,
    episodes: isSame && later.length === 0 ? old : [...found, ...later],
    runs: [...(stored?.runs ?? []).filter(({ detector }) => !detectors.includes(detector)), ...runs],
  };
  await work.weeks.save(week);
  all.set(start, week);
  return true;
}

/**
 * Makes the stored episodes cover all that had been written when it was called, and answers what that was. If nobody is
 * waiting, earlier weeks are left until an import has ended and been rolled up, and the answer is then undefined.
 */
export async function catchUp(
  work: Work & { imports: ImportWatch },
  signal: AbortSignal,
  isAwaited: boolean,
): Promise<Inputs | undefined> {
  const covered = await work.readInputs();
  let inputs = covered;
  const all = new Map((await work.weeks.read()).map((week) => [week.start, week]));
  const starts = weeksToJudge(inputs);
  const emptied = [...all.keys()].filter((start) => !starts.includes(start));
  await work.weeks.remove(emptied);
  for (const start of emptied) all.delete(start);

  const thisWeek = weekStart(inputs.given.now);
  if (!isAwaited && work.imports.isImporting(inputs.snapshot, thisWeek - OVERLAP)) {
    if (starts.includes(thisWeek)) await refresh(work, all, thisWeek, inputs);
    return undefined;
  }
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
