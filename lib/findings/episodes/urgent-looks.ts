import { setTimeout as sleep } from "node:timers/promises";
import { SECOND } from "@/lib/time/units";
import { URGENT_DETECTORS } from "../evaluation/detectors";
import { listTold } from "../evaluation/news";
import { WEEK, type WeekEvaluator, weekStart } from "../evaluation/week";
import type { Episode } from "./episode";
import { fingerprintWeek, type Inputs } from "./inputs";
import type { StoredWeek, StoredWeeks } from "./stored-weeks";

/** The rest between urgent looks. A week that is judged sooner needs none. */
export const PATIENCE = 10 * SECOND;

export interface Work {
  weeks: StoredWeeks;
  patience: number;
  evaluateWeek: WeekEvaluator;
  readInputs(): Promise<Inputs>;
}

/**
 * In a flood, judging a week can take minutes. Until `slow` has ended, this adds the live faults that are news to this
 * week's episodes, so that they alert. It changes no other episode, and answers those that it added.
 */
export async function lookMeanwhile(
  work: Work,
  all: Map<number, StoredWeek>,
  slow: Promise<unknown>,
  judged: Inputs,
): Promise<Episode[]> {
  const ended = new AbortController();
  void Promise.allSettled([slow]).then(() => ended.abort());
  const added: Episode[] = [];
  let seen = judged;
  while (await sleep(work.patience, true, { signal: ended.signal }).catch(() => false)) {
    const current = await work.readInputs();
    const { prices, given } = current;
    const start = weekStart(given.now);
    const fingerprint = fingerprintWeek(start, current);
    if (fingerprint === fingerprintWeek(start, seen)) continue;
    seen = current;
    const told = listTold((all.get(start) ?? all.get(start - WEEK))?.episodes ?? []);
    const request = { start, filters: {}, detectors: URGENT_DETECTORS, carried: [], prices, given, told };
    const { episodes } = await work.evaluateWeek(request);
    if (episodes.length === 0) continue;
    const stored = all.get(start) ?? { start, evaluatedAt: judged.given.now, episodes: [], runs: [] };
    // No records have this fingerprint, so the week stays due.
    const week = { ...stored, inputs: `urgent ${fingerprint}`, episodes: [...stored.episodes, ...episodes] };
    await work.weeks.save(week);
    all.set(start, week);
    added.push(...episodes);
  }
  return added;
}
