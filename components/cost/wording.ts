import type { SpendFigures } from "@/lib/queries/cost";
import { floorText } from "@/lib/text/spend";

export function perFreeTurnText(figures: SpendFigures): string {
  return floorText(figures.cost_per_free_turn_usd, figures.cost_per_free_turn_partial);
}

export function retriesShare({ free, free_retries }: SpendFigures): number | null {
  return free.cost_usd && free_retries.cost_usd !== null ? free_retries.cost_usd / free.cost_usd : null;
}
