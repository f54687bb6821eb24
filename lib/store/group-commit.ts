import { Failure } from "@/lib/failure";
import { uncancelled } from "./lanes";

/** Runs one commit at a time. Whatever arrives meanwhile shares the next one, and its fate. */
export class GroupCommit<Item> {
  #waiting: (readonly Item[])[] = [];
  #held = 0;
  #next: Promise<void> | undefined;
  #last: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly commit: (items: Item[]) => Promise<void>,
    private readonly capacity: number,
  ) {}

  async add(items: readonly Item[]): Promise<void> {
    if (items.length === 0) return;
    if (this.#held >= this.capacity) throw new Failure(503, "Too many records are waiting to be written. Send again.");
    this.#held += items.length;
    this.#waiting.push(items);
    if (!this.#next) {
      this.#next = this.#last.then(() => this.#commitWaiting());
      this.#last = this.#next.catch(() => undefined);
    }
    return this.#next;
  }

  async #commitWaiting(): Promise<void> {
    const items = ([] as Item[]).concat(...this.#waiting);
    this.#waiting = [];
    this.#next = undefined;
    try {
      await uncancelled(() => this.commit(items));
    } finally {
      this.#held -= items.length;
    }
  }
}
