import type { SpendFigures } from "@/lib/queries/cost";
import { dollars } from "@/lib/text/figures";

export function perFreeTurnText({ free, cost_per_free_turn_usd: each }: SpendFigures): string {
  return `${each !== null && free.partial_turns > 0 ? "at least " : ""}${dollars(each)}`;
}

export function retriesShare({ free, free_retries }: SpendFigures): number | null {
  return free.cost_usd && free_retries.cost_usd !== null ? free_retries.cost_usd / free.cost_usd : null;
}
