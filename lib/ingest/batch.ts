import { PLAN } from "@/lib/records/billing/read-billing";
import type { TurnPiece } from "@/lib/records/pieces";
import { type BillingRecord, isTurn, type StoredRecord } from "@/lib/records/types";
import type { Store } from "@/lib/store/store";
import type { Arrival } from "./entry-reader";

/** Records on their way to one write. */
export class Batch {
  readonly #turns = { timed: [] as StoredRecord[], untimed: [] as StoredRecord[] };
  readonly #events = { timed: [] as StoredRecord[], untimed: [] as StoredRecord[] };
  readonly #billing = { timed: [] as BillingRecord[], untimed: [] as BillingRecord[] };
  readonly #pieces: TurnPiece[] = [];
  readonly #withOurIds: StoredRecord[] = [];
  readonly #totals: StoredRecord[] = [];
  size = 0;

  add({ record, untimed, piece, idIsOurs }: Arrival): void {
    const table = isTurn(record) ? this.#turns : this.#events;
    if (record.type === "billing") this.#billing[untimed ? "untimed" : "timed"].push(record);
    else if (piece && record.type === "turn") this.#pieces.push({ turn: record, piece });
    else if (record.type === "daily_total") this.#totals.push(record);
    else (untimed ? table.untimed : table.timed).push(record);
    if (idIsOurs && !untimed) this.#withOurIds.push(record);
    this.size++;
  }

  writeTo(store: Store): Promise<void> {
    const old = this.#withOurIds.filter((record) => store.format1Resends.mayInclude(record));
    return store.format1Resends.matchBefore(old, () => this.#write(store));
  }

  async #write(store: Store): Promise<void> {
    // Plans go before the turns that came with them, and refunds after, so that those turns need no look-up.
    await store.billing.write(this.#billing.timed.filter(({ kind }) => kind === PLAN));
    await Promise.all([store.turns.write(this.#turns.timed), store.events.write(this.#events.timed)]);
    // Afterwards, so that the look-ups find a timed copy from this same batch.
    await Promise.all([store.turns.writeUntimed(this.#turns.untimed), store.events.writeUntimed(this.#events.untimed)]);
    await store.turns.writePieces(this.#pieces);
    await store.billing.write(this.#billing.timed.filter(({ kind }) => kind !== PLAN));
    await store.billing.writeUntimed(this.#billing.untimed);
    await store.dailyTotals.write(this.#totals);
  }
}
