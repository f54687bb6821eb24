import { bodyTooLarge, HeldBytes, LARGEST_BODY } from "./limits";

const NEWLINE = 10;

/** The lines of a UTF-8 stream, as many at a time as have arrived. */
export async function* linesOf(chunks: AsyncIterable<Uint8Array>, mostBytes = LARGEST_BODY): AsyncGenerator<string[]> {
  const held = new HeldBytes();
  let unfinished: Uint8Array[] = [];
  let unfinishedBytes = 0;
  let total = 0;
  try {
    for await (const chunk of chunks) {
      total += chunk.length;
      if (total > mostBytes) throw bodyTooLarge();
      const end = chunk.lastIndexOf(NEWLINE);
      held.set(unfinishedBytes + (end === -1 ? chunk.length : chunk.indexOf(NEWLINE)));
      if (end !== -1) {
        const text = Buffer.concat([...unfinished, chunk.subarray(0, end)]).toString();
        unfinished = [];
        unfinishedBytes = 0;
        yield text.split("\n");
      }
      unfinished.push(chunk.subarray(end + 1));
      unfinishedBytes += chunk.length - end - 1;
    }
    // Old Mac spreadsheets end their lines with a carriage return alone.
    if (unfinishedBytes > 0)
      yield Buffer.concat(unfinished)
        .toString()
        .split(unfinishedBytes === total ? "\r" : "\n");
  } finally {
    held.set(0);
  }
}
