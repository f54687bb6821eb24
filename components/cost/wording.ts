import type { SpendFigures } from "@/lib/queries/cost";
import type { Spend } from "@/lib/queries/priced";
import { dollars } from "@/lib/text/figures";

/** Some of the turns could not be priced in full, so the true cost is higher. */
export function isFloor({ cost_usd, unpriced_turns, partial_turns }: Spend): boolean {
  return cost_usd !== null && unpriced_turns + partial_turns > 0;
}

/** "$1.20", "at least $1.20" or "unpriced". */
export function costText(spend: Spend): string {
  return spend.cost_usd === null ? "unpriced" : `${isFloor(spend) ? "at least " : ""}${dollars(spend.cost_usd)}`;
}

export function perFreeTurnText({ free, cost_per_free_turn_usd: each }: SpendFigures): string {
  return `${each !== null && free.partial_turns > 0 ? "at least " : ""}${dollars(each)}`;
}

export function retriesShare({ free, free_retries }: SpendFigures): number | null {
  return free.cost_usd && free_retries.cost_usd !== null ? free_retries.cost_usd / free.cost_usd : null;
}
