/** Repeatable chance: the same seeds give the same draws. */
export class Random {
  #state = 0;
  #step = 0x9e3779b9;

  constructor(...seeds: (number | string)[]) {
    for (const character of seeds.join("/")) this.#state = Math.imul(this.#word() ^ character.charCodeAt(0), 16777619);
    // A stride of its own keeps two generators from ever running along the same sequence.
    this.#step = this.#word() | 1;
  }

  #word(): number {
    this.#state = (this.#state + this.#step) | 0;
    let mixed = Math.imul(this.#state ^ (this.#state >>> 16), 0x21f0aaad);
    mixed = Math.imul(mixed ^ (mixed >>> 15), 0x735a2d97);
    return (mixed ^ (mixed >>> 15)) >>> 0;
  }

  /** Above 0 and below 1. */
  fraction(): number {
    return (this.#word() + 0.5) / 2 ** 32;
  }

  chance(probability: number): boolean {
    return this.fraction() < probability;
  }

  /** A whole number, both ends included. */
  between(least: number, most: number): number {
    return least + Math.floor(this.fraction() * (most - least + 1));
  }

  pick<Item>(items: readonly Item[]): Item {
    return items[this.between(0, items.length - 1)] as Item;
  }

  /** A log-normal whole number, as lengths of text are. One that would pass `most` is drawn again. */
  around(median: number, spread: number, most = Number.POSITIVE_INFINITY): number {
    const normal = Math.sqrt(-2 * Math.log(this.fraction())) * Math.cos(2 * Math.PI * this.fraction());
    const value = Math.ceil(median * Math.exp(spread * normal));
    return value <= most ? value : this.around(median, spread, most);
  }

  id(prefix: string): string {
    return `${prefix}-${this.#word().toString(36).padStart(7, "0")}${this.#word().toString(36).padStart(7, "0")}`;
  }
}
