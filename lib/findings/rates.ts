function term(count: number, expected: number): number {
  return count <= 0 ? 0 : count * Math.log(count / expected);
}

/**
 * How strongly `bad` of `total` speak against a true rate of `rate`: the log of how many times likelier they are at
 * their own rate. Small samples score low whatever their rate, which is what keeps a quiet scope quiet.
 */
export function surprise(bad: number, total: number, rate: number): number {
  return term(bad, total * rate) + term(total - bad, total * (1 - rate));
}

/** The surprise from which a difference is clear: about 3,000 to 1. */
export const CLEAR = 8;

export function sum(values: readonly number[], first = 0, last = values.length - 1): number {
  let total = 0;
  for (let index = first; index <= last; index++) total += values[index] ?? 0;
  return total;
}

export function sumOf<Item>(items: readonly Item[], valueFor: (item: Item) => number): number {
  return items.reduce((total, item) => total + valueFor(item), 0);
}

/** Series of equal length, added bucket by bucket. */
export function added(series: readonly (readonly number[])[]): number[] {
  return (series[0] ?? []).map((_, bucket) => sumOf(series, (values) => values[bucket] ?? 0));
}

/** The value that the most turns have, and how many do. */
export function commonest<Item extends { turns: number }, Value>(
  items: readonly Item[],
  valueFor: (item: Item) => Value,
): { value: Value; turns: number } | undefined {
  const tally = new Map<Value, number>();
  for (const item of items) tally.set(valueFor(item), (tally.get(valueFor(item)) ?? 0) + item.turns);
  const [value, turns] = [...tally].sort((a, b) => b[1] - a[1])[0] ?? [];
  return turns === undefined ? undefined : { value: value as Value, turns };
}

/** A key that is an object or a list counts by its content. */
export function groupsOf<Item>(items: readonly Item[], keyOf: (item: Item) => unknown): [Item, ...Item[]][] {
  const groups = Map.groupBy(items, (item) => {
    const key = keyOf(item);
    return typeof key === "object" ? JSON.stringify(key) : key;
  });
  return [...groups.values()] as [Item, ...Item[]][];
}
