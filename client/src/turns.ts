import type { Draft } from "@/lib/records/fields";
import { fitsName } from "@/lib/records/unchecked";
import { listTurns, measureCall, TIMED_OUT } from "@/lib/tap/measure";
import { providerAt } from "@/lib/tap/provider-name";
import { Retries } from "./retries";
import type { WatchedCall } from "./watch";

const MOST_REMEMBERED_IDS = 10_000;
const AS_TIMED_OUT = { stop_reason: undefined, error: TIMED_OUT };

/** Makes the turns of each call, from what was measured and what the app said. */
export class TurnMaker {
  readonly #retries = new Retries();
  readonly #usedIds = new Set<string>();

  /** `labels` is the same object for all the calls within one `with`. */
  make(call: WatchedCall, labels: Draft): Draft[] {
    const measured = measureCall(call);
    if (!measured) return [];
    const { turn } = measured;
    const { tried, timedOutBefore } = this.#retries.place(call, turn, labels);
    if (tried.isTimedOut) Object.assign(turn, AS_TIMED_OUT);
    tried.turns = listTurns(measured, {
      id: this.#claimId(measured.replyId),
      provider: turn.provider ?? providerAt(call.address),
      request_id: tried.requestId,
      ...labels,
      attempt: Number(labels.attempt || 1) + tried.retries,
    });
    // A turn that is sent again with its id and time replaces the first.
    const corrected = timedOutBefore?.turns.map((earlier) => ({ ...earlier, ...AS_TIMED_OUT })) ?? [];
    return [...corrected, ...tried.turns];
  }

  /** Caches and stubs give many replies one id, and two that began in the same millisecond would be stored as one. */
  #claimId(id: string | undefined): string | undefined {
    if (id === undefined || !fitsName(`${id}#99`) || this.#usedIds.has(id)) return undefined;
    if (this.#usedIds.size >= MOST_REMEMBERED_IDS) this.#usedIds.clear();
    this.#usedIds.add(id);
    return id;
  }
}
