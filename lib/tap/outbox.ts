import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "@/lib/failure";
import { counted } from "@/lib/text/figures";
import { SECOND } from "@/lib/time/units";

const MOST_WAITING = 100_000;
const BATCH = 1000;
const GATHERING = 200;
const LONGEST_PAUSE = 10 * SECOND;

/** Sends turns in the background, and holds them in memory while Turnlog is away. */
export class Outbox {
  readonly #lines: string[] = [];
  #sending: Promise<void> | undefined;

  /** `post` throws to have its lines sent again. */
  constructor(
    private readonly post: (lines: string) => Promise<void>,
    private readonly warn: (message: string) => void,
  ) {}

  add(turn: object): void {
    if (this.#lines.length < MOST_WAITING) this.#lines.push(JSON.stringify(turn));
    else this.warn(`${counted(MOST_WAITING, "turn")} are waiting for Turnlog, so newer ones are dropped.`);
    this.#sending ??= this.#sendAll();
  }

  /** Waits up to `patience` for all to be sent, and gives the number that were not. */
  async drain(patience: number): Promise<number> {
    await Promise.race([this.#sending, sleep(patience, undefined, { ref: false })]);
    return this.#lines.length;
  }

  async #sendAll(): Promise<void> {
    for (let pause = GATHERING; this.#lines.length > 0;) {
      await sleep(pause);
      const batch = this.#lines.slice(0, BATCH);
      try {
        await this.post(batch.join("\n"));
        this.#lines.splice(0, batch.length);
        pause = batch.length === BATCH ? 0 : GATHERING;
      } catch (error) {
        this.warn(`Turns are held until they can be sent. ${messageOf(error)}`);
        pause = Math.min(2 * pause + GATHERING, LONGEST_PAUSE);
      }
    }
    this.#sending = undefined;
  }
}
