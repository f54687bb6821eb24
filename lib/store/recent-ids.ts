import type { StoredRecord } from "@/lib/records/types";
import { IdFilter } from "./billing/id-filter";

/** A filter with this many ids claims about one other in 50,000, so that most batches of new ones meet no false claim. */
const IDS_PER_FILTER = 4_000_000;

interface Generation {
  filter: IdFilter;
  size: number;
  newest: number;
}

const startGeneration = (): Generation => ({ filter: new IdFilter(), size: 0, newest: Number.NEGATIVE_INFINITY });

/** The ids and traces that a table's only writer has lately written, so that a new one needs no look-up. */
export class RecentIds {
  /** Rows up to this time may be missing from the filters. */
  #unknownUntil = Number.POSITIVE_INFINITY;
  #current = startGeneration();
  #previous = startGeneration();

  constructor(private readonly idsPerFilter = IDS_PER_FILTER) {}

  /** Until this is called it rules nothing out. `newest` is the time of the table's newest row. */
  startAfter(newest: number): void {
    this.#unknownUntil = newest;
  }

  add(records: readonly StoredRecord[]): void {
    if (this.#unknownUntil === Number.POSITIVE_INFINITY) return;
    for (const record of records) {
      this.#addId(record.id, record.ts);
      // Only rows that were merged from lines are sought by their trace.
      if ("pieces" in record && record.trace_id !== undefined) this.#addId(record.trace_id, record.ts);
    }
  }

  #addId(id: string, ts: number): void {
    if (this.#current.size === this.idsPerFilter) {
      this.#unknownUntil = Math.max(this.#unknownUntil, this.#previous.newest);
      this.#previous = this.#current;
      this.#current = startGeneration();
    }
    this.#current.filter.add(id);
    this.#current.size++;
    this.#current.newest = Math.max(this.#current.newest, ts);
  }

  /** Whether a row dated `from` or later may have this id or trace. It is never wrong when it says no. */
  mayHave(id: string | undefined, from: number): boolean {
    return from <= this.#unknownUntil || this.#current.filter.mayHave(id) || this.#previous.filter.mayHave(id);
  }
}
