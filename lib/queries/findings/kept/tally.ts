import { overlaps } from "@/lib/store/span-tree";
import type { Span } from "@/lib/time/units";
import { NO_TURNS, type TurnCount } from "../impact";
import { LINE, type Lines } from "./lines";

/** The times at which a rule applies in one place. */
export interface AppliedRule {
  name: string;
  spans: readonly Span[];
}

/** Counts distinct hashes other than 0. A `Set` would box each one, and takes several times as long. */
class DistinctHashes {
  size = 0;
  slots = new Float64Array(8);

  /** The slot that holds it, or else the empty one in which it belongs. */
  #find(hash: number): number {
    const { slots } = this;
    const mask = slots.length - 1;
    let slot = hash & mask;
    while (slots[slot] !== hash && slots[slot] !== 0) slot = (slot + 1) & mask;
    return slot;
  }

  has(hash: number): boolean {
    return this.slots[this.#find(hash)] === hash;
  }

  add(hash: number): void {
    const { slots } = this;
    const slot = this.#find(hash);
    if (slots[slot] === hash) return;
    slots[slot] = hash;
    if (4 * ++this.size < 3 * slots.length) return;
    this.slots = new Float64Array(2 * slots.length);
    for (const known of slots) this.slots[this.#find(known)] = known;
  }
}

/** A read adds up tens of thousands of small chunks, and a new array for each would take longer than the adding. */
let scratch = new Uint8Array();

/** Adds up lines, with each user once. */
export class Tally {
  readonly #users = new DistinctHashes();
  readonly #sums = { turns: 0, dollars: 0, unpriced: 0, partial: 0 };
  readonly #usersBefore: DistinctHashes | undefined;

  /** It goes on from `base`, which stays as it is and has no base of its own. */
  constructor(base?: Tally) {
    if (!base) return;
    this.#usersBefore = base.#users;
    Object.assign(this.#sums, base.#sums);
  }

  /** About what it takes in memory. */
  get bytes(): number {
    return 1000 + this.#users.slots.byteLength;
  }

  /** Takes each line that meets any of the rules at its time. The lines lie within `chunk`. */
  add({ figures, meeting }: Lines, rules: readonly AppliedRule[], chunk: Span): void {
    if (scratch.length < figures.length) scratch = new Uint8Array(figures.length);
    const isTaken = scratch.fill(0, 0, figures.length);
    let [turns, dollars, unpriced, partial] = [0, 0, 0, 0];
    for (const { name, spans } of rules) {
      const starts = meeting.get(name);
      if (!starts) continue;
      for (const span of spans) {
        if (!overlaps(span, chunk)) continue;
        for (let index = 0; index < starts.length; index++) {
          const start = starts[index] ?? 0;
          const time = figures[start + LINE.time] ?? 0;
          if (time < span.from || time >= span.to || isTaken[start]) continue;
          isTaken[start] = 1;
          const user = figures[start + LINE.user] ?? 0;
          if (!this.#usersBefore?.has(user)) this.#users.add(user);
          turns += figures[start + LINE.turns] ?? 0;
          dollars += figures[start + LINE.dollars] ?? 0;
          unpriced += figures[start + LINE.unpriced] ?? 0;
          partial += figures[start + LINE.partial] ?? 0;
        }
      }
    }
    this.#sums.turns += turns;
    this.#sums.dollars += dollars;
    this.#sums.unpriced += unpriced;
    this.#sums.partial += partial;
  }

  get count(): TurnCount {
    return { ...NO_TURNS, ...this.#sums, users: this.#users.size + (this.#usersBefore?.size ?? 0) };
  }
}
