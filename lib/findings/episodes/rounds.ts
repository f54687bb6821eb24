import { messageOf } from "@/lib/failure";
import type { Inputs } from "./inputs";

/** The job rests this many times as long as it worked, which leaves the cores to ingest. */
export const REST_FACTOR = 3;

/** How the job's rounds have gone in this process. */
export class Rounds {
  /** What the last finished round began with, all of which has been judged. */
  covered: Inputs | undefined;
  /** When that round finished, or this process started. */
  finishedAt = Date.now();
  /** Why the last round did not finish. */
  error: string | null = null;
  #restedAt = 0;

  async track(round: () => Promise<Inputs | undefined>): Promise<void> {
    const start = Date.now();
    this.#restedAt = Number.POSITIVE_INFINITY;
    try {
      this.covered = (await round()) ?? this.covered;
      this.finishedAt = Date.now();
      this.error = null;
    } catch (error) {
      this.error = messageOf(error);
      throw error;
    } finally {
      this.#restedAt = Date.now() + REST_FACTOR * (Date.now() - start);
    }
  }

  /** No round is under way, and another now would not keep the job running flat out. */
  get isRested(): boolean {
    return Date.now() >= this.#restedAt;
  }
}
