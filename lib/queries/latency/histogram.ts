import { middleOfBin, NOT_TIMED } from "@/lib/store/rollups/latency";

/** How many calls took each time, to within 2%. */
export class Histogram {
  readonly #turnsByBin = new Map<number, number>();

  add(bins: readonly number[], turns: readonly number[]): void {
    bins.forEach((bin, index) => {
      if (bin !== NOT_TIMED) this.#turnsByBin.set(bin, (this.#turnsByBin.get(bin) ?? 0) + (turns[index] ?? 0));
    });
  }

  get turns(): number {
    return this.#turnsByBin.values().reduce((a, b) => a + b, 0);
  }

  /** The bins that hold any, shortest first. A bin has the same `milliseconds` in every histogram. */
  bins(): { milliseconds: number; turns: number }[] {
    return this.#ascending().map(([bin, turns]) => ({ milliseconds: middleOfBin(bin), turns }));
  }

  /** The least time that `share` of the calls did not exceed. Null with no calls. */
  quantile(share: number): number | null {
    let remaining = share * this.turns;
    for (const [bin, turns] of this.#ascending()) {
      remaining -= turns;
      if (remaining <= 0) return middleOfBin(bin);
    }
    return null;
  }

  #ascending(): [bin: number, turns: number][] {
    return [...this.#turnsByBin].sort(([a], [b]) => a - b);
  }
}
