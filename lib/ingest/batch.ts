import { isTurn, type StoredRecord } from "@/lib/records/types";
import type { Store } from "@/lib/store/store";

/** Records on their way to one write. */
export class Batch {
  readonly #turns = { timed: [] as StoredRecord[], untimed: [] as StoredRecord[] };
  readonly #events = { timed: [] as StoredRecord[], untimed: [] as StoredRecord[] };
  size = 0;

  /** `untimed` is for a record with an id of its own but no time. */
  add(record: StoredRecord, untimed: boolean): void {
    const table = isTurn(record) ? this.#turns : this.#events;
    (untimed ? table.untimed : table.timed).push(record);
    this.size++;
  }

  async writeTo(store: Store): Promise<void> {
    await Promise.all([store.turns.write(this.#turns.timed), store.events.write(this.#events.timed)]);
    // Afterwards, so that the look-up finds a timed copy from this same batch.
    await Promise.all([store.turns.writeUntimed(this.#turns.untimed), store.events.writeUntimed(this.#events.untimed)]);
  }
}
