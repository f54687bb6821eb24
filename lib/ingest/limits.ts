import { Failure } from "@/lib/failure";
import { MOST_VALUES } from "@/lib/formats/json-scan";

const MIB = 2 ** 20;

/** All are counted after decompression. */
export const LARGEST_BODY = 256 * MIB;
export const LARGEST_DOCUMENT = 64 * MIB;

/** Across requests, the most text held at once while waiting for the end of a line or document. */
const MOST_HELD = 1.5 * LARGEST_DOCUMENT;

export const TOO_MANY_VALUES = `over ${MOST_VALUES.toLocaleString("en")} values: send it in smaller parts`;

export function bodyTooLarge(): Failure {
  return new Failure(
    413,
    `The body is over ${LARGEST_BODY / MIB} MiB. Its earlier lines may be stored; send smaller batches.`,
  );
}

export function documentTooLarge(): Failure {
  return new Failure(
    413,
    `One line or document is over ${LARGEST_DOCUMENT / MIB} MiB. Send smaller batches, with one record per line.`,
  );
}

let heldByAll = 0;
let refusals = 0;

/** How often a post has been refused for want of this memory. */
export function countRefusals(): number {
  return refusals;
}

/** One request's share of the memory for unfinished lines and documents. */
export class HeldBytes {
  #bytes = 0;

  set(bytes: number): void {
    const grew = bytes > this.#bytes;
    heldByAll += bytes - this.#bytes;
    this.#bytes = bytes;
    if (bytes > LARGEST_DOCUMENT) throw documentTooLarge();
    // Ordinary lines are let through, so that a few huge documents cannot shut everyone out.
    if (grew && bytes > MIB && heldByAll > MOST_HELD) {
      refusals++;
      throw new Failure(503, "Too many large documents are being read at once. Send again.");
    }
  }
}

/** All of a body that can only be read as one document. The caller gives `held` back when it is done with it. */
export async function wholeOf(chunks: AsyncIterable<Uint8Array>, held: HeldBytes): Promise<Buffer> {
  const all: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of chunks) {
    size += chunk.length;
    held.set(size);
    all.push(chunk);
  }
  return Buffer.concat(all);
}
