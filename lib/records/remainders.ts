import { judge } from "./build-turn";
import { modelKey } from "./model-name";
import { additionsByRun, endMarks, type RunFinder, startMarks } from "./run-chains";
import {
  type Amounts,
  addUp,
  type ModelTotals,
  mapParts,
  promptTokens,
  type Run,
  subtract,
  toAmounts,
  toCounts,
} from "./run-totals";
import { MERGED } from "./spans/merge";
import type { ServiceTier, Turn } from "./types";
import { LARGEST_COUNT } from "./values";

// A remainder is what a session's totals hold beyond its replies. It has a row for each run and model, which keeps the
// run's totals, so that it can be worked out again whenever another line of the session comes.

export const UNKNOWN_MODEL = "unknown";

/** The sum of a session's replies from one model, in its main conversation or in sub-agents. */
export interface Replies extends Amounts {
  model: string;
  isMain: boolean;
  last: number;
  smallestPrompt: number;
  /** That of the last. */
  tier: ServiceTier | "";
}

export interface Remainder {
  row: Turn;
  run: Run;
  /** Which of the run's models it is for. */
  index: number;
  isStored: boolean;
}

/** Gives the rows for a run that has just arrived. `turn` has what its line and its sender said of it. */
export function openRemainders(turn: Turn, run: Run): Remainder[] {
  return run.models.map((_, index) => {
    // The marks are written out for the store to search.
    const pieces = JSON.stringify(Object.entries({ run, index, marks: [...startMarks(run), ...endMarks(run)] }));
    return { row: { ...turn, id: `${run.id}#${index + 1}`, trace_id: undefined, pieces }, run, index, isStored: false };
  });
}

/** Tells these rows from those that another reader, or a sender, gave the same purpose. */
export const TOTALS_PREFIX = '[["run",{';

export function readRemainder(row: Turn): Remainder {
  const { run, index } = Object.fromEntries(JSON.parse(row.pieces ?? "[]"));
  return { row, run, index, isStored: true };
}

/** Totals name the model that was asked for, as `us.anthropic.claude-x-v1:0[1m]`, and replies the one that answered. */
function family(model: string): string {
  return modelKey(
    model
      .replace(/\[\w+\]$/, "")
      .replace(/^[\w.-]*anthropic\./, "")
      .replace(/-v\d+(?::\d+)?$/, ""),
  );
}

interface Share extends Remainder {
  model: string;
  added: ModelTotals;
}

function fill({ row, model, added }: Share, amounts: Amounts, ts: number, sample: Replies | undefined): Turn {
  const counts = toCounts(amounts);
  const turn: Turn = {
    ...row,
    ...counts,
    ts,
    type: "turn",
    model,
    input_tokens: Math.min(counts.input_tokens ?? 0, LARGEST_COUNT),
    context_window: added.window,
    // It is priced as the smallest of the prompts that it stands for. With no reply to go by, the agent knows best.
    context_tokens: sample?.smallestPrompt ?? 0,
    service_tier: sample ? sample.tier || undefined : row.service_tier,
    cost_usd: sample ? undefined : added.usd,
  };
  if (promptTokens(amounts) + amounts.output + amounts.searches > 0) return judge(turn);
  const { id, service, env, session, user, billing, tags, purpose, pieces, route, version, provider, instance } = row;
  const place = { env, instance, route, version, provider, session, user, billing, tags };
  return {
    ...place,
    ts,
    id,
    service,
    purpose,
    pieces,
    type: MERGED as Turn["type"],
    attempt: 1,
    outcome: "unknown",
    judged: false,
  };
}

/** Rows keep what they hold as far as it is still lacking, so that a past day's cost moves only when it has to. */
function settleModel(shares: readonly Share[], replies: readonly Replies[], lastReply: number): Turn[] {
  const [sample] = replies.toSorted((a, b) => a.smallestPrompt - b.smallestPrompt);
  let lacking = subtract(addUp(shares.map(({ added }) => added)), addUp(replies));
  return shares.map((share, at) => {
    const held = share.isStored && sample ? toAmounts(share.row) : share.added;
    const isLast = at === shares.length - 1;
    const amounts = mapParts((part) => Math.min(lacking[part], isLast ? lacking[part] : held[part], LARGEST_COUNT));
    lacking = subtract(lacking, amounts);
    // Totals carry no time, and a file may be sent long after it was written.
    return fill(share, amounts, share.isStored ? share.row.ts : Math.min(share.row.ts, lastReply), sample);
  });
}

/** Gives one session's remainders as they should now stand. */
export function settleSession(
  remainders: readonly Remainder[],
  replies: readonly Replies[],
  findRun: RunFinder,
): Turn[] {
  const main = replies.filter(({ isMain }) => isMain).sort((a, b) => b.last - a.last);
  const runs = [...new Map(remainders.map(({ run }) => [run.id, run])).values()];
  const additions = additionsByRun(runs, promptTokens(addUp(main)), findRun);
  const unnamed = main[0]?.model ?? UNKNOWN_MODEL;
  const shares = remainders
    .toSorted((a, b) => Number(b.isStored) - Number(a.isStored) || a.row.ts - b.row.ts)
    .flatMap((remainder): Share[] => {
      const added = additions.get(remainder.run.id)?.[remainder.index];
      return added ? [{ ...remainder, added, model: added.model?.replace(/\[\w+\]$/, "") ?? unnamed }] : [];
    });

  const byFamily = Map.groupBy(shares, ({ model }) => family(model));
  const largest = shares.reduce((most, share) => (promptTokens(share.added) > promptTokens(most.added) ? share : most));
  // Totals that name no model leave sub-agents out. A gateway may answer under a name that the totals do not have.
  const included = runs.some(({ models }) => models[0]?.model !== undefined) ? replies : main;
  const repliesByFamily = Map.groupBy(included, ({ model }) =>
    family(byFamily.has(family(model)) ? model : largest.model),
  );
  const newest = replies.reduce((time, { last }) => Math.max(time, last), 0);
  const isFresh = newest > 0 && remainders.every(({ row, isStored }) => !isStored || row.ts < newest);
  const lastReply = isFresh ? newest : Number.POSITIVE_INFINITY;
  return [...byFamily].flatMap(([name, each]) => settleModel(each, repliesByFamily.get(name) ?? [], lastReply));
}
