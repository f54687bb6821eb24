import type { Line } from "./lines";

/** How far a line's ancestors are followed through spans that are no model calls. */
export const MOST_ANCESTORS = 32;

/** What the lines of one trace show of its shape. Spans that are no calls are known only as their ancestors. */
export class Trace {
  readonly #parents = new Map<string, string>();

  constructor(readonly lines: readonly Line[]) {
    for (const { key, above } of lines) {
      for (const [index, parent] of above.entries()) this.#parents.set(above[index - 1] ?? key, parent);
    }
  }

  isRoot({ key }: Line): boolean {
    return this.#parents.get(key) === "";
  }

  /** Nearest first, and ending in "" if they reach the root. */
  *ancestors({ key }: Line): Generator<string> {
    let parent = this.#parents.get(key);
    for (let steps = 0; parent !== undefined && steps < MOST_ANCESTORS; steps++) {
      yield parent;
      parent = this.#parents.get(parent);
    }
  }

  /** The keys of all spans that are known to have one of `lines` beneath them. */
  findSpansAbove(lines: readonly Line[]): Set<string> {
    const above = new Set<string>();
    for (const { key } of lines) {
      let parent = this.#parents.get(key);
      for (; parent && !above.has(parent); parent = this.#parents.get(parent)) above.add(parent);
    }
    return above;
  }

  /** Whether `inner` lies beneath `outer`, or undefined where the spans between them would have to tell. */
  isBeneath(inner: Line, outer: Line): boolean | undefined {
    const aboveInner = [...this.ancestors(inner)];
    if (aboveInner.includes(outer.key)) return true;
    const reachesRoot = aboveInner.at(-1) === "";
    // A trace has one root, so two mean that the parents were left out.
    if (this.isRoot(outer)) return reachesRoot ? undefined : true;
    const aboveOuter = new Set(this.ancestors(outer));
    return reachesRoot || [inner.key, ...aboveInner].some((key) => aboveOuter.has(key)) ? false : undefined;
  }
}

export function endTime({ turn }: Line): number {
  return turn.ts + (turn.duration_ms ?? 0);
}

/** Times and durations are each cut to whole milliseconds. */
const ROUNDING = 2;

export function runsWithin(inner: Line, outer: Line): boolean {
  return outer.turn.ts <= inner.turn.ts + ROUNDING && endTime(inner) <= endTime(outer) + ROUNDING;
}

export function addTo<Key, Item>(lists: Map<Key, Item[]>, key: Key, item: Item): Item[] {
  const list = lists.get(key) ?? [];
  if (list.push(item) === 1) lists.set(key, list);
  return list;
}
