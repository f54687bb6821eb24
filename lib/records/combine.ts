import { MOST_TAGS } from "./tags";
import type { Turn } from "./types";

/** A new turn from two accounts of one call. `stronger` has the say where both give a field. */
export function combine(stronger: Turn, weaker: Turn): Turn {
  const turn: Turn = { ...weaker };
  for (const key in stronger) {
    const value = stronger[key as keyof Turn];
    if (value !== undefined) (turn as unknown as Record<string, unknown>)[key] = value;
  }
  turn.attempt = Math.max(stronger.attempt, weaker.attempt);
  if (weaker.billing === "refunded") turn.billing = "refunded";
  if (weaker.tags?.length) turn.tags = [...new Map([...weaker.tags, ...(stronger.tags ?? [])])].slice(0, MOST_TAGS);
  return turn;
}
