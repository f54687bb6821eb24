import { DAY, SECOND } from "@/lib/time/units";

/** How many records fall on each UTC day, by its number since 1970. */
export type DayCounts = ReadonlyMap<number, number>;

/** The engine writes and syncs some thirty files for each day that an insert touches. */
export const DAYS_PER_INSERT = 8;

/** Longer than the journal holds a block, so that one load of it is bounded too. */
const REMEMBERED_FOR = 2 * SECOND;

const dayOf = (ts: number): number => Math.floor(ts / DAY);

export function countDays(records: readonly { ts: number }[]): DayCounts {
  const days = new Map<number, number>();
  for (const { ts } of records) {
    const day = dayOf(ts);
    days.set(day, (days.get(day) ?? 0) + 1);
  }
  return days;
}

/** Shares of `most` days each, oldest first. Within a day the items keep their order. */
export function splitByDays<Item>(
  items: readonly Item[],
  timeOf: (item: Item) => number,
  most: number = DAYS_PER_INSERT,
): Item[][] {
  const days = [...Map.groupBy(items, (item) => dayOf(timeOf(item)))].sort(([a], [b]) => a - b);
  const shares = Map.groupBy(days, (_, index) => Math.floor(index / most));
  return Array.from(shares.values(), (share) => share.flatMap(([, ofDay]) => ofDay));
}

/** Keeps the inserts that live traffic shares to a few days, however old records are spread over posts. */
export class DayBudget {
  readonly #lastUsed = new Map<number, number>();

  /** Whether records of these days may join. Those from yesterday to tomorrow always may. */
  admits(days: DayCounts, now: number): boolean {
    for (const [day, at] of this.#lastUsed) if (Math.abs(now - at) > REMEMBERED_FOR) this.#lastUsed.delete(day);
    const others = [...days.keys()].filter((day) => Math.abs(day - dayOf(now)) > 1);
    if (new Set(others).union(this.#lastUsed).size > DAYS_PER_INSERT) return false;
    for (const day of others) this.#lastUsed.set(day, now);
    return true;
  }
}
