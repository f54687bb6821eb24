import type { Frame } from "@/lib/ingest/framer";
import { draftOf } from "@/lib/records/fields";
import { isJsonObject } from "@/lib/records/types";

/** Under the megabyte that proxies allow by default, once it is compressed. */
const BATCH_CHARACTERS = 2 ** 21;
const LARGEST_BATCH = 16 * BATCH_CHARACTERS;

/** Elements of one JSON array, and the line of the file that each came from. */
export interface SendBatch {
  elements: string[];
  lines: number[];
}

/**
 * Identical lines are separate turns within a request, and resends across requests.
 * So a batch must not end among records that have only one and the same time to go by.
 */
function mayBeAlike(previous: unknown, next: unknown): boolean {
  if (!isJsonObject(previous) || !isJsonObject(next)) return previous === next;
  const [before, after] = [draftOf(previous), draftOf(next)];
  return before.id === undefined && before.ts !== undefined && before.ts === after.ts;
}

/** Gathers a file's frames into batches. They go as an array, so that rows and documents need no framing again. */
export class Batcher {
  #batch: SendBatch = { elements: [], lines: [] };
  #characters = 0;
  #previous: unknown;

  /** Gives the batch that this frame did not fit into, if any. */
  add(frame: Exclude<Frame, { kind: "broken" }>): SendBatch | undefined {
    const value = frame.kind === "text" ? frame.text : frame.value;
    const isFull =
      this.#characters >= LARGEST_BATCH || (this.#characters >= BATCH_CHARACTERS && !mayBeAlike(this.#previous, value));
    const full = isFull ? this.take() : undefined;
    // Numbers and the like are no records, and would make the array look like a log line.
    const element = JSON.stringify(typeof value === "string" || isJsonObject(value) ? value : null);
    this.#batch.elements.push(element);
    this.#batch.lines.push(frame.line);
    this.#characters += element.length;
    this.#previous = value;
    return full;
  }

  take(): SendBatch {
    const batch = this.#batch;
    this.#batch = { elements: [], lines: [] };
    this.#characters = 0;
    return batch;
  }
}
