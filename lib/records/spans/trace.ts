import type { Line } from "./lines";

/** How far a line's ancestors are followed through spans that are no model calls. */
export const MOST_ANCESTORS = 32;

/** What the lines of one trace show of its shape. Spans that are no calls are known only as their ancestors. */
export class Trace {
  readonly #parents = new Map<string, string>();
  readonly #ancestors = new Map<Line, string[]>();

  constructor(readonly lines: readonly Line[]) {
    for (const { key, above } of lines) {
      for (const [index, parent] of above.entries()) this.#parents.set(above[index - 1] ?? key, parent);
    }
  }

  /** Nearest first, and ending in "" if they reach the root. */
  ancestors(line: Line): readonly string[] {
    const ancestors = this.#ancestors.get(line) ?? [];
    if (ancestors.length > 0) return ancestors;
    let parent = this.#parents.get(line.key);
    for (; parent !== undefined && ancestors.length < MOST_ANCESTORS; parent = this.#parents.get(parent)) {
      ancestors.push(parent);
    }
    this.#ancestors.set(line, ancestors);
    return ancestors;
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
    const aboveInner = this.ancestors(inner);
    if (aboveInner.includes(outer.key)) return true;
    const reachesRoot = aboveInner.at(-1) === "";
    // A trace has one root, so two mean that the parents were left out.
    if (isRoot(outer)) return reachesRoot ? undefined : true;
    // Two lines with an ancestor in common have their topmost one in common.
    const aboveOuter = this.ancestors(outer);
    return reachesRoot || aboveOuter.includes(aboveInner.at(-1) ?? inner.key) ? false : undefined;
  }
}

export function isRoot({ above }: Line): boolean {
  return above[0] === "";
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
  const list = lists.getOrInsertComputed(key, () => []);
  list.push(item);
  return list;
}
