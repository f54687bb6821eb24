import {
  type Amounts,
  addUp,
  covers,
  MAIN_PARTS,
  type ModelTotals,
  promptTokens,
  type Run,
  subtract,
} from "./run-totals";

// Totals run on within one process, and in newer releases of Claude Code also after a resume or a fork. In older ones
// they then start again. No line says which happened, so the figures have to.

/** How many earlier runs a run is compared with. Only the nearest in size can be the one that it follows. */
const MOST_CANDIDATES = 100;

const describe = (amounts: Amounts): string => MAIN_PARTS.map((part) => amounts[part]).join("-");

/** Where each model's totals stood after the run. */
export function endMarks(run: Run): string[] {
  return run.models.map(describe);
}

/** Where they stood before it, if it began with some. A fork's first run finds its parent's last by these. */
export function startMarks({ models, own }: Run): string[] {
  return models.flatMap((totals) => {
    const before = subtract(totals, own);
    return covers(totals, own) && before.output > 0 && own.output > 0 ? [describe(before)] : [];
  });
}

function findTotals(run: Run | undefined, model: string | undefined): ModelTotals | undefined {
  return run?.models.find((totals) => totals.model === model);
}

function includes(later: Run, earlier: Run): boolean {
  return earlier.models.every((totals) => {
    const same = findTotals(later, totals.model);
    return same !== undefined && covers(same, totals);
  });
}

/** Whether `own` runs on too, as the largest shows by holding the prompts of all the main conversation. */
function ownRunsOn(runs: readonly Run[], mainPrompts: number): boolean {
  const [largest = 0, second = 0] = runs.map(({ own }) => promptTokens(own)).sort((a, b) => b - a);
  return second < mainPrompts && mainPrompts <= largest;
}

/** Finds the run, in any session, that has this end mark. */
export type RunFinder = (mark: string) => Run | undefined;

/** What each of a session's runs added, by its id. `mainPrompts` is the input of its main conversation's replies. */
export function additionsByRun(
  runs: readonly Run[],
  mainPrompts: number,
  findRun: RunFinder,
): Map<string, ModelTotals[]> {
  const runsOn = ownRunsOn(runs, mainPrompts);
  const ids = new Set(runs.map(({ id }) => id));
  const bySize = runs
    .map((run) => ({ run, sum: addUp(run.models) }))
    .sort(
      (a, b) =>
        promptTokens(a.sum) - promptTokens(b.sum) || a.sum.output - b.sum.output || b.run.own.output - a.run.own.output,
    );
  const ends: typeof bySize = [];
  const additions = new Map<string, ModelTotals[]>();
  for (const { run, sum } of bySize) {
    const at = ends.findLastIndex(
      (end) => includes(run, end.run) && (runsOn || covers(subtract(sum, end.sum), run.own)),
    );
    const parents = startMarks(run).flatMap((mark) => findRun(mark) ?? []);
    const earlier =
      at === -1 ? parents.find((parent) => !ids.has(parent.id) && includes(run, parent)) : ends.splice(at, 1)[0]?.run;
    if (ends.push({ run, sum }) > MOST_CANDIDATES) ends.shift();
    additions.set(
      run.id,
      run.models.map((totals) => {
        const before = findTotals(earlier, totals.model);
        const usd = totals.usd === undefined ? undefined : Math.max(totals.usd - (before?.usd ?? 0), 0);
        return { ...totals, ...subtract(totals, before), usd };
      }),
    );
  }
  return additions;
}
