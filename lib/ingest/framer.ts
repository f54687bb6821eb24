import { depthChange, hasTooManyValues, outermostValues } from "@/lib/formats/json-scan";
import type { Header } from "@/lib/formats/spreadsheet";
import { isJsonObject, type JsonObject } from "@/lib/records/types";
import { HeldBytes, TOO_MANY_VALUES } from "./limits";

/** One thing found in a body. `line` counts from 1; for a body that is one array, it is the element. */
export type Frame =
  | { kind: "json"; line: number; value: unknown }
  | { kind: "row"; line: number; value: JsonObject; cells: readonly string[]; header: Header }
  | { kind: "text"; line: number; text: string }
  | { kind: "broken"; line: number; problem: string };

/** `[INFO] started` and `[2026-01-01] started` are log lines, not arrays. */
export const BEGINS_LIKE_JSON = /^(?:\{|\[\s*(?:[{[\]"]|null\b|$))/;
const CONTINUES_JSON = /^(?:[{}[\]",:\d-]|true|false|null|$)/;

const LINES_PER_BLOCK = 1000;

const UNPARSED = Symbol("unparsed");

function parsed(text: string): unknown {
  // A failed parse costs a hundred times a good one, so the hopeless are not tried.
  if (text.startsWith("{") && !(text.endsWith("}") && /^\{\s*["}]/.test(text))) return UNPARSED;
  // An array this large is then read element by element.
  if (hasTooManyValues(text)) return UNPARSED;
  try {
    return JSON.parse(text);
  } catch {
    return UNPARSED;
  }
}

/** The parser's own message would quote the line, which may be a prompt. */
function broken(text: string, line: number): Frame {
  if (hasTooManyValues(text)) return { kind: "broken", line, problem: `it has ${TOO_MANY_VALUES}` };
  return { kind: "broken", line, problem: `not valid JSON: ${faultOf(text)}` };
}

function faultOf(text: string): string {
  if (depthChange(text) > 0) return "it is cut short";
  if (/": ?(?:NaN|-?Infinity)\s*[,}]/.test(text)) return "it has NaN or Infinity; write null instead";
  if (/^\{\s*'/.test(text)) return "it has single quotes, as Python prints a dict; use json.dumps";
  return /,\s?[}\]]/.test(text) ? "it has a comma before a closing bracket" : "check its quotes, commas and brackets";
}

/** An array, or pino-http-send's `{"logs": […]}`. */
function listIn(value: unknown): unknown[] | undefined {
  if (Array.isArray(value)) return value;
  return isJsonObject(value) && Array.isArray(value.logs) && Object.keys(value).length === 1 ? value.logs : undefined;
}

interface OpenDocument {
  firstLine: number;
  /** Lines are joined into blocks as they come, since a short one costs many times its length by itself. */
  blocks: string[];
  lines: string[];
  depth: number;
  bytes: number;
  lastCharacter: string;
}

/** Finds the JSON in a body, line by line: NDJSON, arrays, objects run together, and documents over many lines. */
export class Framer {
  readonly #held = new HeldBytes();
  #line = 0;
  #seenAny = false;
  #open: OpenDocument | undefined;

  *read(lines: readonly string[]): Generator<Frame> {
    for (const untrimmed of lines) {
      const line = ++this.#line;
      // This also drops a byte-order mark and a carriage return.
      const text = untrimmed.trim();
      if (this.#open && !canContinue(this.#open, text)) yield* this.end();
      if (this.#open) {
        yield* this.#extend(this.#open, untrimmed, text);
        continue;
      }
      if (text === "") continue;
      if (!text.startsWith("{") && !BEGINS_LIKE_JSON.test(text)) {
        yield { kind: "text", line, text };
        continue;
      }
      const value = parsed(text);
      if (value === UNPARSED) {
        this.#open = { firstLine: line, blocks: [], lines: [], depth: 0, bytes: 0, lastCharacter: "" };
        yield* this.#extend(this.#open, untrimmed, text);
      } else if (listIn(value)) {
        yield* this.#framesOf(value, line);
      } else {
        this.#seenAny = true;
        yield { kind: "json", line, value };
      }
    }
  }

  /** Gives up waiting for the rest of an open document, and reads what there is. */
  *end(): Generator<Frame> {
    const document = this.#open;
    if (!document) return;
    this.#open = undefined;
    const blocks = document.blocks.concat(document.lines);
    const text = blocks.join("\n").trim();
    const value = text.includes("\n") ? parsed(text) : UNPARSED;
    if (value !== UNPARSED) yield* this.#framesOf(value, document.firstLine);
    else if (document.depth > 0 && text.startsWith("{")) yield* this.#salvageLines(blocks, document.firstLine);
    else yield* this.#salvageValues(text, document.firstLine);
    this.release();
  }

  release(): void {
    this.#open = undefined;
    this.#held.set(0);
  }

  *#extend(document: OpenDocument, untrimmed: string, text: string): Generator<Frame> {
    if (document.lines.push(untrimmed) === LINES_PER_BLOCK) document.blocks.push(document.lines.splice(0).join("\n"));
    document.bytes += Buffer.byteLength(untrimmed) + 1;
    document.depth += depthChange(text);
    document.lastCharacter = text.at(-1) ?? document.lastCharacter;
    if (document.depth <= 0) yield* this.end();
    else this.#held.set(document.bytes);
  }

  *#framesOf(value: unknown, line: number): Generator<Frame> {
    const list = listIn(value);
    const numbered = list !== undefined && !this.#seenAny;
    this.#seenAny = true;
    for (const [index, element] of (list ?? [value]).entries()) {
      yield { kind: "json", line: numbered ? index + 1 : line, value: element };
    }
  }

  /** The first line was cut short. The whole records that seemed to continue it are still good. */
  *#salvageLines(blocks: readonly string[], firstLine: number): Generator<Frame> {
    const indentOf = (line: string): number => line.length - line.trimStart().length;
    const margin = indentOf(blocks[0] ?? "");
    let lineNumber = firstLine;
    for (const block of blocks) {
      for (const line of block.split("\n")) {
        const startsRecord = indentOf(line) <= margin && line.trimStart().startsWith("{");
        if (startsRecord) yield* this.#salvageValues(line, lineNumber);
        lineNumber++;
      }
    }
  }

  *#salvageValues(text: string, line: number): Generator<Frame> {
    for (const piece of outermostValues(text)) {
      const value = parsed(piece);
      if (value !== UNPARSED) yield* this.#framesOf(value, line);
      else if (piece.startsWith("[")) yield* this.#salvageElements(piece, line);
      else yield broken(piece, line);
      this.#seenAny = true;
    }
  }

  *#salvageElements(array: string, line: number): Generator<Frame> {
    const closed = depthChange(array) <= 0;
    let count = 0;
    let lastWasBroken = false;
    for (const element of outermostValues(array.slice(1, closed ? -1 : undefined))) {
      const position = this.#seenAny ? line : ++count;
      const value = parsed(element);
      lastWasBroken = value === UNPARSED;
      yield lastWasBroken ? broken(element, position) : { kind: "json", line: position, value };
    }
    if (!closed && !lastWasBroken) yield broken("[", this.#seenAny ? line : count + 1);
  }
}

function canContinue(document: OpenDocument, text: string): boolean {
  return text.startsWith("{") ? "[,:".includes(document.lastCharacter) : CONTINUES_JSON.test(text);
}
