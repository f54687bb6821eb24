/** How many arrays stay written out at once. */
const MOST_KEPT = 8192;

/** The figures of the buckets that have any, in the order of the names. */
export type FilledBuckets = Map<number, number[]>;

/**
 * Makes objects with an array of `length` figures under each name. Thousands of places have turns in few buckets, so
 * an array is written out only when it is read, and not kept for long.
 */
export function seriesMaker<Name extends string>(
  names: readonly Name[],
  length: number,
): (filled: FilledBuckets) => Record<Name, number[]> {
  const sources = new WeakMap<object, FilledBuckets>();
  let [kept, keptArrays] = [new Map<object, number[][]>(), 0];

  function read(series: object, column: number): number[] {
    const known = kept.get(series)?.[column];
    if (known) return known;
    if (++keptArrays > MOST_KEPT) [kept, keptArrays] = [new Map(), 1];
    const values: number[] = new Array(length).fill(0);
    for (const [bucket, figures] of sources.get(series) ?? []) values[bucket] = figures[column] ?? 0;
    const columns = kept.get(series) ?? [];
    columns[column] = values;
    kept.set(series, columns);
    return values;
  }

  const getters: PropertyDescriptorMap = {};
  for (const [column, name] of names.entries()) {
    getters[name] = {
      enumerable: true,
      get(this: object): number[] {
        return read(this, column);
      },
    };
  }
  return (filled) => {
    const series = Object.defineProperties({}, getters);
    sources.set(series, filled);
    return series as Record<Name, number[]>;
  };
}
