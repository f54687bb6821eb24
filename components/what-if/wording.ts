import type { CapEffect, WhatIf } from "@/lib/queries/what-if";
import { count, counted, dollars, percent, signed } from "@/lib/text/figures";
import { costText, floorText } from "@/lib/text/spend";

/** "4%", or "0% to 4%" where the two differ. */
export function between(least: string, most: string): string {
  return least === most ? least : `${least} to ${most}`;
}

export const isCertain = ({ cut_turns }: CapEffect): boolean => cut_turns.least === cut_turns.most;

export function boundsText({ cut_share: { least, most } }: CapEffect): string {
  return between(percent(least), percent(most));
}

export function intervalText({ cut_share: { interval } }: CapEffect): string {
  return between(percent(interval?.low), percent(interval?.high));
}

function isUnpriced({ free }: CapEffect): boolean {
  return free.unpriced_turns > 0 && free.unpriced_turns === free.longer_turns + free.shorter_turns;
}

function signedDollars(amount: number): string {
  return amount === 0 ? "$0" : signed(amount, dollars);
}

/** The net change in the cost of free turns: "about +$0.30", "$0 to +$1.20", "−$0.40", "no change" or "unpriced". */
export function costChangeText(effect: CapEffect): string {
  if (isUnpriced(effect)) return "unpriced";
  const { added_usd, saved_usd } = effect.free;
  const net = (added: number | null): string => signedDollars((added ?? 0) - (saved_usd ?? 0));
  if (!added_usd.most) return saved_usd ? net(0) : "no change";
  return added_usd.likely === null ? between(net(0), net(added_usd.most)) : `about ${net(added_usd.likely)}`;
}

function shareCut(effect: CapEffect): string {
  const { likely } = effect.cut_share;
  return likely === null || isCertain(effect) ? boundsText(effect) : `about ${percent(likely)}`;
}

function asTheyRan({ cut_turns, turns }: WhatIf): string {
  return `${cut_turns === 0 ? "none was" : `${percent(cut_turns / turns)} were`} cut as they ran`;
}

export function cutSentence(all: WhatIf, effect: CapEffect): string {
  return `A cap of ${count(effect.cap)} would cut ${shareCut(effect)} of these ${counted(all.turns, "turn")}; ${asTheyRan(all)}.`;
}

export function costSentence(all: WhatIf, effect: CapEffect): string {
  const { longer_turns, shorter_turns, unpriced_turns } = effect.free;
  const spent = costText(all.free_cost);
  if (all.free_turns === 0) return "None of them is marked as free, so there is no free cost to compare.";
  if (longer_turns + shorter_turns === 0) return `Its free turns cost ${spent}, and that would not change.`;
  const unpriced = `${counted(unpriced_turns, "free turn")} that it would change ${unpriced_turns === 1 ? "has" : "have"} no price`;
  if (isUnpriced(effect)) return `The ${unpriced}, so the change in cost is unknown.`;
  // A word joiner, or a line could break between a sign and its amount.
  const change = `Its free turns cost ${spent}, which would change by ${costChangeText(effect).replace(/[+−]/g, "$&\u2060")}`;
  return unpriced_turns === 0 ? `${change}.` : `${change}, not counting that ${unpriced}.`;
}

function suggestedCost({ suggested, free_turns, free_cost }: WhatIf): string {
  if (!suggested || free_turns === 0) return "";
  if (suggested.free_cost_usd === null) return " Its free turns have no price, so what they would cost is unknown.";
  const then = floorText(suggested.free_cost_usd, suggested.free_cost_partial);
  return ` Free turns would then cost ${suggested.free_cost_partial ? "" : "about "}${then}, against ${costText(free_cost)}.`;
}

/** Which cap to choose, or why none is named, and then the grounds. */
export function describeSuggestion(all: WhatIf): [verdict: string, grounds: string] {
  const { suggested, trial, cap_in_use: inUse } = all;
  const threshold = percent(all.threshold);
  const ofThese = `Of these ${counted(all.turns, "turn")}, ${asTheyRan(all)}`;
  if (suggested) {
    const cap = count(suggested.cap);
    const verdict =
      inUse !== null && inUse >= suggested.cap
        ? `The cap now in use, ${count(inUse)}, is enough to keep cuts under ${threshold}.`
        : `A cap of ${cap} would bring cuts under ${threshold}.`;
    return [verdict, `${ofThese}, and a cap of ${cap} would cut ${shareCut(suggested)}.${suggestedCost(all)}`];
  }
  if (trial) {
    return [
      "The logs cannot tell which cap is enough.",
      `${ofThese}, and too few like them ran under a higher cap to show what those needed. A trial of about ${count(trial.turns)} turns with a cap of ${count(trial.cap)} would tell.`,
    ];
  }
  return all.why_no_suggestion === "other_limits"
    ? [`No cap would bring cuts under ${threshold}.`, `${ofThese}, and too many meet a limit other than the cap.`]
    : [`Cuts are under ${threshold}, so the cap need not rise.`, `${ofThese}.`];
}
