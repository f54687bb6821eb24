import type { CapEffect, WhatIf } from "@/lib/queries/what-if";
import { count, counted, dollars, percent } from "@/lib/text/figures";

/** "4%", or "0% to 4%" where the two differ. */
export function between(least: string, most: string): string {
  return least === most ? least : `${least} to ${most}`;
}

export function cutShareText({ cut_share: { least, most } }: CapEffect): string {
  return between(percent(least), percent(most));
}

/** The net change in the cost of free turns, from the least to the most. Undefined when it cannot be priced at all. */
function netChange({ free }: CapEffect): [least: number, most: number] | undefined {
  if (free.unpriced_turns > 0 && free.unpriced_turns === free.longer_turns + free.shorter_turns) return undefined;
  const saved = free.saved_usd ?? 0;
  return [0 - saved, (free.added_usd.most ?? 0) - saved];
}

function signed(amount: number): string {
  return amount === 0 ? "$0" : `${amount > 0 ? "+" : ""}${dollars(amount)}`;
}

/** "$0 to +$1.20", "−$0.40", "no change" or "unpriced". */
export function costChangeText(effect: CapEffect): string {
  const change = netChange(effect);
  if (!change) return "unpriced";
  return change.every((amount) => amount === 0) ? "no change" : between(signed(change[0]), signed(change[1]));
}

export function cutSentence(all: WhatIf, effect: CapEffect): string {
  const now = all.cut_turns === 0 ? "none was" : `${percent(all.cut_turns / all.turns)} were`;
  return `A cap of ${count(effect.cap)} would cut ${cutShareText(effect)} of these ${counted(all.turns, "turn")}; ${now} cut as they ran.`;
}

/** `spent` is what the route's free turns did cost, as text. */
export function costSentence(all: WhatIf, effect: CapEffect, spent: string): string {
  const { longer_turns, shorter_turns, unpriced_turns } = effect.free;
  if (all.free_turns === 0) return "None of them is marked as free, so there is no free cost to compare.";
  if (longer_turns + shorter_turns === 0) return `Its free turns cost ${spent}, and that would not change.`;
  const unpriced = `${counted(unpriced_turns, "free turn")} that it would change ${unpriced_turns === 1 ? "has" : "have"} no price`;
  if (!netChange(effect)) return `The ${unpriced}, so the change in cost is unknown.`;
  // A word joiner, or a line could break between a sign and its amount.
  const change = `Its free turns cost ${spent}, which would change by ${costChangeText(effect).replace(/[+−]/g, "$&\u2060")}`;
  return unpriced_turns === 0 ? `${change}.` : `${change}, not counting that ${unpriced}.`;
}
