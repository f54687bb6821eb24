import { counted, dollars } from "./figures";

interface Priced {
  cost_usd: number | null;
  unpriced_turns: number;
  partial_turns: number;
}

/** Some of the turns could not be priced in full, so the true cost is higher. */
export function isFloor({ cost_usd, unpriced_turns, partial_turns }: Priced): boolean {
  return cost_usd !== null && unpriced_turns + partial_turns > 0;
}

/** "$1.20", or "at least $1.20" for a lower bound. */
export function floorText(amount: number | null, isLowerBound: boolean): string {
  return `${isLowerBound ? "at least " : ""}${dollars(amount)}`;
}

/** "$1.20", "at least $1.20" or "unpriced". */
export function costText(spend: Priced): string {
  return spend.cost_usd === null ? "unpriced" : floorText(spend.cost_usd, isFloor(spend));
}

/** "2 turns unpriced, 1 turn priced in part", or "" if all are priced in full. */
export function gapsText({ unpriced_turns, partial_turns }: Omit<Priced, "cost_usd">, noun: string): string {
  return [
    unpriced_turns > 0 && `${counted(unpriced_turns, noun)} unpriced`,
    partial_turns > 0 && `${counted(partial_turns, noun)} priced in part`,
  ]
    .filter(Boolean)
    .join(", ");
}
