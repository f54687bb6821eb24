import { messageOf } from "@/lib/failure";
import { SECOND } from "@/lib/time/units";
import type { Warn } from "./warnings";

const MOST_IN_BATCH = 1000;
/** In characters. Proxies often refuse a body of over a megabyte. */
const LARGEST_BATCH = 500_000;
const GATHERING = 100;
const LONGEST_PAUSE = 10 * SECOND;

/** An answer other than acceptance. */
export class Refusal extends Error {
  constructor(
    message: string,
    readonly status: number,
    /** How long the server asks the sender to wait, in milliseconds. */
    readonly retryAfter: number,
  ) {
    super(message);
  }
}

/** Sends NDJSON, and throws to have it sent again. */
export type Post = (lines: string, isRetry: boolean) => Promise<void>;

/** Sends records in the background, and holds them in memory while Turnlog is away. */
export class Outbox {
  readonly #lines: string[] = [];
  /** Each is told when more records have left. */
  readonly #drains = new Set<() => void>();
  #left = 0;
  #dropped = 0;
  #droppedAndSaid = 0;
  #batchSize = MOST_IN_BATCH;
  #failures = 0;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #isSending = false;

  constructor(
    private readonly post: Post,
    private readonly warn: Warn,
    private readonly mostWaiting: number,
  ) {}

  /** How many records have been given up on. */
  get dropped(): number {
    return this.#dropped;
  }

  add(record: object): void {
    if (this.#lines.length < this.mostWaiting) this.#lines.push(JSON.stringify(record));
    else {
      this.#dropped++;
      this.warn(`The queue for Turnlog is full at ${this.mostWaiting}, so newer records are dropped.`);
    }
    if (this.#timer === undefined && !this.#isSending) this.#sendAfter(GATHERING);
  }

  /** Sends what is waiting now, and gives the number of those records that are still unsent after `patience`. */
  async drain(patience: number): Promise<number> {
    const goal = this.#left + this.#lines.length;
    if (goal > this.#left) {
      const { promise, resolve } = Promise.withResolvers<void>();
      const check = (): void => void (this.#left >= goal && resolve());
      const timer = setTimeout(resolve, patience);
      this.#drains.add(check);
      this.#failures = Math.min(this.#failures, 1);
      if (!this.#isSending) void this.#send();
      await promise;
      clearTimeout(timer);
      this.#drains.delete(check);
    }
    this.#sayDropped();
    return Math.max(0, goal - this.#left);
  }

  #sendAfter(pause: number): void {
    this.#timer = setTimeout(() => this.#send(), pause);
    // A program that has nothing else to do makes one try before it exits, and waits for no retry.
    if (this.#failures > 0) this.#timer.unref?.();
  }

  #takeBatch(): string[] {
    let size = 0;
    const batch = this.#lines.slice(0, this.#batchSize);
    const end = batch.findIndex((line) => {
      size += line.length;
      return size > LARGEST_BATCH;
    });
    return end === -1 ? batch : batch.slice(0, Math.max(1, end));
  }

  async #send(): Promise<void> {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    this.#isSending = true;
    const pause = await this.#sendBatch(this.#takeBatch());
    this.#isSending = false;
    if (this.#lines.length > 0) this.#sendAfter(pause);
  }

  /** Gives the pause before the next. */
  async #sendBatch(batch: string[]): Promise<number> {
    const isBacklog = batch.length < this.#lines.length;
    try {
      await this.post(batch.join("\n"), this.#failures > 0);
      this.#failures = 0;
    } catch (error) {
      const refusal = error instanceof Refusal ? error : undefined;
      if (refusal?.status !== 413) {
        this.warn(`Records are held until they can be sent. ${messageOf(error)}`);
        const backOff = GATHERING * 2 ** ++this.#failures;
        return Math.min(Math.max(backOff, refusal?.retryAfter ?? 0), LONGEST_PAUSE);
      }
      if (batch.length > 1) {
        this.#batchSize = Math.ceil(batch.length / 2);
        return 0;
      }
      this.warn(`A record was dropped for its size. ${refusal.message}`);
      this.#dropped++;
      this.#batchSize = MOST_IN_BATCH;
    }
    this.#lines.splice(0, batch.length);
    this.#left += batch.length;
    this.#sayDropped();
    for (const check of this.#drains) check();
    return isBacklog || this.#drains.size > 0 ? 0 : GATHERING;
  }

  #sayDropped(): void {
    if (this.#dropped > this.#droppedAndSaid) this.warn(`Records dropped so far: ${this.#dropped}.`);
    this.#droppedAndSaid = this.#dropped;
  }
}
