import type { OwnPrice } from "@/lib/pricing/own-price";
import type { Filters } from "@/lib/records/dimensions";
import type { Snapshot } from "@/lib/store/snapshot";
import type { SpanNode } from "@/lib/store/span-tree";
import { NO_END, type Span } from "@/lib/time/units";

/** Everything that a question is answered from, as of one moment. */
export interface Dataset extends Snapshot {
  prices: readonly OwnPrice[];
}

/** Which turns a question is about. */
export interface Selection extends Span {
  filters: Filters;
}

/** From the start of the first minute that holds a turn to the end of the last, or undefined if none does. */
export function storedSpan({ days }: Snapshot): Span | undefined {
  let [first, last]: (SpanNode | undefined)[] = [days[0], days.at(-1)];
  while (first?.children[0]) first = first.children[0];
  while (last?.children[0]) last = last.children.at(-1);
  return first && last && { from: first.from, to: last.to };
}

/** A range with no end runs to now, or on to the last turn if a sender's clock is ahead. */
export function closedSpan(data: Snapshot, { from, to }: Span, now: number): Span {
  return { from, to: to === NO_END ? Math.max(now, storedSpan(data)?.to ?? 0, from + 1) : to };
}
