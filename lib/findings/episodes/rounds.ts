import { messageOf } from "@/lib/failure";
import type { Inputs } from "./inputs";
import { countLate } from "./pace";

/** The job rests this many times as long as it worked, which leaves the cores to ingest. */
export const REST_FACTOR = 3;

/** Late turns in this many rounds running are a sender's habit, and no import. */
const ROUNDS_OF_A_HABIT = 4;

/** How the job's rounds have gone in this process. */
export class Rounds {
  /** What the last finished round began with, all of which has been judged. */
  covered: Inputs | undefined;
  /** When that round finished, or this process started. */
  finishedAt = Date.now();
  /** Why the last round did not finish. */
  error: string | null = null;
  #restedAt = 0;
  /** How many late turns each of the last few found. */
  #late: number[] = new Array(ROUNDS_OF_A_HABIT).fill(0);

  async track(round: () => Promise<Inputs | undefined>): Promise<void> {
    const start = Date.now();
    this.#restedAt = Number.POSITIVE_INFINITY;
    try {
      const [before, after] = [this.covered, await round()];
      if (before && after) this.#late = [...this.#late.slice(1), countLate(before, after)];
      this.covered = after ?? before;
      this.finishedAt = Date.now();
      this.error = null;
    } catch (error) {
      this.error = messageOf(error);
      throw error;
    } finally {
      this.#restedAt = Date.now() + REST_FACTOR * (Date.now() - start);
    }
  }

  get usuallyLate(): number {
    return Math.min(...this.#late);
  }

  /** No round is under way, and another now would not keep the job running flat out. */
  get isRested(): boolean {
    return Date.now() >= this.#restedAt;
  }
}
