import { Parser } from "csv-parse";
import { Failure } from "@/lib/failure";
import { MOST_VALUES } from "@/lib/formats/json-scan";
import { CSV_OPTIONS, type DateOrder, type Header, RowReader } from "@/lib/formats/spreadsheet";
import type { Frame } from "./framer";
import { HeldBytes, TOO_MANY_VALUES } from "./limits";

const LINES_AT_ONCE = 1000;

/** Finds the rows of CSV or TSV. Whatever stands above the header is a title. */
export class TableFramer {
  readonly #parser: Parser;
  readonly #rows: RowReader;
  readonly #held = new HeldBytes();
  #linesAbove: number;
  /** Where the next row starts. A quoted cell can run over several lines. */
  #line: number;
  /** What has gone to the parser since it last gave a row. */
  #pendingBytes = 0;
  #pendingCells = 0;

  constructor(
    private readonly header: Header,
    dates: DateOrder | undefined,
  ) {
    this.#parser = new Parser({ ...CSV_OPTIONS, delimiter: header.delimiter }).on("error", () => undefined);
    this.#rows = new RowReader(header, dates);
    this.#linesAbove = header.index + 1;
    this.#line = header.index + 2;
  }

  *read(lines: readonly string[]): Generator<Frame> {
    const below = lines.slice(this.#linesAbove);
    this.#linesAbove -= lines.length - below.length;
    for (let start = 0; start < below.length; start += LINES_AT_ONCE)
      yield* this.#parse(below.slice(start, start + LINES_AT_ONCE));
  }

  *#parse(below: readonly string[]): Generator<Frame> {
    const text = `${below.join("\n")}\n`.replaceAll("\r\n", "\n");
    this.#pendingBytes += text.length;
    this.#held.set(this.#pendingBytes);
    for (let at = text.indexOf(this.header.delimiter); at !== -1; at = text.indexOf(this.header.delimiter, at + 1)) {
      if (++this.#pendingCells > MOST_VALUES) throw new Failure(413, `A row has ${TOO_MANY_VALUES}.`);
    }
    this.#parser.write(text);
    for (let cells = this.#parser.read(); cells !== null; cells = this.#parser.read()) yield* this.#framesOf(cells);
  }

  async end(): Promise<Frame[]> {
    const frames: Frame[] = [];
    try {
      for await (const cells of this.#parser.end()) frames.push(...this.#framesOf(cells));
    } catch {
      const problem = "a quotation mark opens a cell and never closes it, so the rest could not be read";
      frames.push({ kind: "broken", line: this.#line, problem });
    }
    return frames;
  }

  release(): void {
    this.#held.set(0);
    this.#parser.destroy();
  }

  #framesOf(cells: string[]): Frame[] {
    const line = this.#line++;
    for (const cell of cells) if (cell.includes("\n")) this.#line += cell.split("\n").length - 1;
    this.#pendingBytes = 0;
    this.#pendingCells = 0;
    const row = this.#rows.read(cells);
    if (row === undefined) return [];
    if (typeof row === "string") return [{ kind: "broken", line, problem: row }];
    return [{ kind: "row", line, value: row, cells, header: this.header }];
  }
}
