import type { Turn } from "../types";
import { type Line, tellsOfCall } from "./lines";

/** Lines that are known to tell of one call. */
export interface Call {
  lines: Line[];
  /** The line to compare others with: the first to have counts. */
  counted: Line;
}

/** Gathers lines into calls. Each begins as a call of its own. */
export class Calls {
  readonly #byLine = new Map<Line, Call>();

  find(line: Line): Call {
    let call = this.#byLine.get(line);
    if (!call) {
      call = { lines: [line], counted: line };
      this.#byLine.set(line, call);
    }
    return call;
  }

  join(inner: Line, outer: Line): void {
    const [first, second] = [this.find(inner), this.find(outer)];
    if (first === second) return;
    const [large, small] = first.lines.length < second.lines.length ? [second, first] : [first, second];
    const needsCounts = tellsOfCall(second.counted) && first.counted.turn.output_tokens === undefined;
    large.counted = needsCounts ? second.counted : first.counted;
    for (const line of small.lines) {
      large.lines.push(line);
      this.#byLine.set(line, large);
    }
  }
}

function agree(a: number | undefined, aPart: number, b: number | undefined, bPart: number): boolean {
  return a !== undefined && b !== undefined && (a === b || a - aPart === b || a === b - bPart);
}

export const countCached = (turn: Turn): number => (turn.cache_read_tokens ?? 0) + (turn.cache_write_tokens ?? 0);

/** One instrumentation may leave out the reasoning that another counts. */
export function haveSameOutput(a: Turn, b: Turn): boolean {
  return agree(a.output_tokens, a.reasoning_tokens ?? 0, b.output_tokens, b.reasoning_tokens ?? 0);
}

/** Likewise with the cache. */
export function haveSameInput(a: Turn, b: Turn): boolean {
  return agree(a.input_tokens, countCached(a), b.input_tokens, countCached(b));
}
