import { badParameter } from "@/lib/failure";
import { LARGEST_COUNT } from "@/lib/records/values";
import { isFloor } from "@/lib/text/spend";
import { share } from "./breakdown";
import { capInUse } from "./caps/cap-in-use";
import { type FreeEffect, freeEffect, readFreeReplies } from "./caps/free-cost";
import { Replay } from "./caps/replay";
import { likeTurnsFrom, type Replies, readReplies } from "./caps/replies";
import { type NoSuggestion, suggestCap, type Trial } from "./caps/suggest";
import { spend } from "./cost";
import type { Dataset, Selection } from "./dataset";
import type { CauseLimits } from "./findings/faults";
import { wholeNumber } from "./parameters";
import { type Spend, tidy } from "./priced";

const MOST_CAPS = 32;

export interface Bounds<Value = number> {
  least: Value;
  most: Value;
}

/** What one cap would have done to the selected turns. */
export interface CapEffect {
  cap: number;
  /** A reply that was cut below the cap may or may not have fitted, so it counts only towards `most`. */
  cut_turns: Bounds;
  /** `likely` and its 95% interval are null where too few like turns ran under a higher cap. */
  cut_share: Bounds<number | null> & { likely: number | null; interval: { low: number; high: number } | null };
  free: FreeEffect;
}

export interface WhatIf {
  /** The judged turns that report output tokens. Every other count is of these. */
  turns: number;
  cut_turns: number;
  /** Those cut by the window, a gateway or another limit that no cap lifts. */
  cut_by_other_limits: number;
  free_turns: number;
  turns_without_output_tokens: number;
  /** What all the selected free turns did cost. */
  free_cost: Spend;
  cap_in_use: number | null;
  caps: CapEffect[];
  threshold: number;
  suggested_cap: number | null;
  /** That cap's effect, and what free turns would likely have cost under it. */
  suggested: (CapEffect & { free_cost_usd: number | null; free_cost_partial: boolean }) | null;
  why_no_suggestion: NoSuggestion | null;
  trial: Trial | null;
}

export interface WhatIfQuestion {
  /** The caps to try, which may depend on the one in use. */
  caps(inUse: number | null): readonly number[];
  /** The share of turns that a suggested cap may cut. */
  threshold: number;
  limits: CauseLimits;
}

/** The caps to try, ascending. */
export function readCaps(query: URLSearchParams): number[] {
  const texts = query.getAll("cap").filter((text) => text !== "");
  if (texts.length === 0) throw badParameter("cap", "is required: the output cap to try, in tokens");
  if (texts.length > MOST_CAPS) throw badParameter("cap", `may be given at most ${MOST_CAPS} times`);
  const caps = texts.flatMap((cap) => wholeNumber(new URLSearchParams({ cap }), "cap", 1, LARGEST_COUNT) ?? []);
  return [...new Set(caps)].sort((a, b) => a - b);
}

/** The selected turns, among the like ones of every env and version. */
async function readReplay(
  data: Dataset,
  { from, to, filters: { env, version, ...filters } }: Selection,
  question: WhatIfQuestion,
): Promise<{ replay: Replay; caps: readonly number[]; inUse: number | null }> {
  const inUse = await capInUse(data, { ...filters, env, version }, from);
  const caps = question.caps(inUse);
  const replies = await readReplies(
    data,
    { from: likeTurnsFrom(from), to, filters },
    { limits: question.limits, starts: [from], caps: inUse ? [...caps, inUse] : caps, byVersion: !!version },
  );
  const isAsked = (each: Replies): boolean =>
    each.start === from && (env?.includes(each.env) ?? true) && (version?.includes(each.version) ?? true);
  return { replay: new Replay(replies, isAsked), caps, inUse };
}

function withFreeCost(effect: CapEffect, spent: Spend): WhatIf["suggested"] {
  const { added_usd, saved_usd, unpriced_turns } = effect.free;
  // A turn's own cost may be below the price at which its tokens are saved.
  const change = (added_usd.likely ?? 0) - (saved_usd ?? 0);
  return {
    ...effect,
    free_cost_usd: spent.cost_usd === null ? null : tidy(Math.max(0, spent.cost_usd + change)),
    free_cost_partial: spent.cost_usd !== null && (isFloor(spent) || unpriced_turns > 0),
  };
}

/** Replays the selected turns under other caps, and suggests one. */
export async function whatIf(data: Dataset, selection: Selection, question: WhatIfQuestion): Promise<WhatIf> {
  const [{ replay, caps, inUse }, free, spent] = await Promise.all([
    readReplay(data, selection, question),
    readFreeReplies(data, selection, question.limits),
    spend(data, selection, { groupBy: [], limit: 1 }),
  ]);
  const { turns } = replay;
  const effectOf = (cap: number): CapEffect => {
    const cuts = replay.under(cap);
    const { least, most } = cuts;
    const estimate = turns > 0 ? cuts.estimate : undefined;
    return {
      cap,
      cut_turns: { least, most },
      cut_share: {
        least: share(least, turns),
        most: share(most, turns),
        likely: estimate ? estimate.likely / turns : null,
        interval: estimate ? { low: estimate.low / turns, high: estimate.high / turns } : null,
      },
      free: freeEffect(free, cap, cuts),
    };
  };
  const { cap, why, trial } = suggestCap(replay, question.threshold, inUse);
  return {
    turns,
    cut_turns: replay.count("capped", "stuck"),
    cut_by_other_limits: replay.count("stuck"),
    free_turns: free.reduce((sum, each) => sum + each.turns, 0),
    turns_without_output_tokens: replay.unmeasured,
    free_cost: spent.total.free,
    cap_in_use: inUse,
    caps: caps.map(effectOf),
    threshold: question.threshold,
    suggested_cap: cap ?? null,
    suggested: cap === undefined ? null : withFreeCost(effectOf(cap), spent.total.free),
    why_no_suggestion: why ?? null,
    trial: trial ?? null,
  };
}
