import { stringify } from "csv-stringify/sync";
import type { Header } from "@/lib/formats/spreadsheet";
import type { Frame } from "@/lib/ingest/framer";
import { draftOf } from "@/lib/records/fields";
import { isJsonObject } from "@/lib/records/types";

/** Under the megabyte that proxies allow by default, once it is compressed. */
const BATCH_CHARACTERS = 2 ** 21;
const LARGEST_BATCH = 16 * BATCH_CHARACTERS;

export interface SendBatch {
  body: string;
  /** For each line or element of the body, the line of the file that it came from. */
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

function writeRow(cells: readonly string[], { names, delimiter }: Header): string {
  const row = names.map((_name, index) => cells[index]).slice(0, cells.length);
  return stringify([row], { delimiter, eof: false, quoted_match: /[\r\n]/ });
}

/**
 * Gathers a file's frames into batches. Lines and documents go as an array, which needs no framing again. A table
 * stays a table, since how its numbers are read depends on its delimiter and on the server's mapping.
 */
export class Batcher {
  #parts: string[] = [];
  #lines: number[] = [];
  #header: Header | undefined;
  #characters = 0;
  #previous: unknown;

  /** Gives the batch that this frame did not fit into, if any. */
  add(frame: Exclude<Frame, { kind: "broken" }>): SendBatch | undefined {
    const value = frame.kind === "text" ? frame.text : frame.value;
    const isFull =
      this.#characters >= LARGEST_BATCH || (this.#characters >= BATCH_CHARACTERS && !mayBeAlike(this.#previous, value));
    const full = isFull ? this.take() : undefined;
    if (frame.kind === "row") this.#header = frame.header;
    // Numbers and the like are no records, and would make the array look like a log line.
    const element = typeof value === "string" || isJsonObject(value) ? value : null;
    const part = frame.kind === "row" ? writeRow(frame.cells, frame.header) : JSON.stringify(element);
    this.#parts.push(part);
    for (const _line of frame.kind === "row" ? part.split("\n") : [part]) this.#lines.push(frame.line);
    this.#characters += part.length;
    this.#previous = value;
    return full;
  }

  take(): SendBatch {
    const [parts, lines, header] = [this.#parts, this.#lines, this.#header];
    [this.#parts, this.#lines, this.#characters] = [[], [], 0];
    if (!header || parts.length === 0) return { body: `[${parts.join(",")}]`, lines };
    // Names that the server does not know pass for a header only above a row of their width. It ignores the repeat.
    const names = writeRow(header.names, header);
    return { body: [names, names, ...parts].join("\n"), lines: [header.index + 1, header.index + 1].concat(lines) };
  }
}
