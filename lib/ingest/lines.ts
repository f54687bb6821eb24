import { bodyTooLarge, HeldBytes, LARGEST_BODY } from "./limits";

const NEWLINE = 10;
const LARGEST_SLICE = 2 ** 18;
const MOST_MAC_LINES = 1_000_000;

/** Old Mac spreadsheets end their lines with a carriage return alone. */
function macLines(body: string): string[] {
  const lines = body.split("\r", MOST_MAC_LINES);
  return lines.length < MOST_MAC_LINES ? lines : [body];
}

/** The lines of a UTF-8 stream, as many at a time as have arrived, but never so many that they fill the memory. */
export async function* linesOf(chunks: AsyncIterable<Uint8Array>, mostBytes = LARGEST_BODY): AsyncGenerator<string[]> {
  const held = new HeldBytes();
  const unfinished: Uint8Array[] = [];
  const finished = (): string => Buffer.concat(unfinished.splice(0)).toString();
  let unfinishedBytes = 0;
  let total = 0;
  try {
    for await (const chunk of chunks) {
      total += chunk.length;
      if (total > mostBytes) throw bodyTooLarge();
      for (let start = 0; start < chunk.length; start += LARGEST_SLICE) {
        const slice = chunk.subarray(start, start + LARGEST_SLICE);
        const end = slice.lastIndexOf(NEWLINE);
        held.set(unfinishedBytes + (end === -1 ? slice.length : slice.indexOf(NEWLINE)));
        if (end !== -1) {
          unfinished.push(slice.subarray(0, end));
          unfinishedBytes = 0;
          yield finished().split("\n");
        }
        unfinished.push(slice.subarray(end + 1));
        unfinishedBytes += slice.length - end - 1;
      }
    }
    if (unfinishedBytes > 0) yield unfinishedBytes === total ? macLines(finished()) : [finished()];
  } finally {
    held.set(0);
  }
}
