import type { Options } from "csv-parse";
import { parse } from "csv-parse/sync";
import { type Field, spellingOf } from "@/lib/records/fields";
import { NUMBER_KINDS } from "@/lib/records/schemas";
import type { JsonObject } from "@/lib/records/types";
import { writtenAs } from "./as-written";
import { withNestedTags } from "./flat";
import { findOpenRouterColumns } from "./providers/openrouter-activity";

export const HEADER_SEARCH_LINES = 20;
const LONGEST_HEADER = 20_000;
const DELIMITERS = [",", ";", "\t", "|"];
const COLUMN_NAME = /^[\p{L}@_][\p{L}\p{N}_ .()@/-]{0,63}$/u;

export const CSV_OPTIONS: Options = { relax_quotes: true, relax_column_count: true, record_delimiter: "\n" };

export type DateOrder = "dmy" | "mdy";

export interface Header {
  /** Which line it is, from 0. */
  index: number;
  delimiter: string;
  names: string[];
}

/** The field that each column holds, where its name says so. */
function findFields(names: readonly string[]): (Field | undefined)[] {
  const foreign = findOpenRouterColumns(names);
  return names.map((name) => spellingOf(name)?.field ?? foreign?.get(name));
}

function cellsOf(line: string, delimiter: string): string[] {
  try {
    const [cells = []] = parse(line.replace(/^\ufeff|\r$/g, ""), {
      ...CSV_OPTIONS,
      delimiter,
      ltrim: delimiter !== "\t",
    });
    return cells.map((cell) => cell.trim());
  } catch {
    return [];
  }
}

/** The line among the first few that names the most known columns. Titles and notes may stand above it. */
export function findHeader(lines: readonly string[], mapped: ReadonlySet<string>): Header | undefined {
  const candidates = lines.slice(0, HEADER_SEARCH_LINES);
  // JSON in a cell has its quotes doubled.
  const hasJson = candidates.some((line) => /^\{"(?!")/.test(line));
  let best: Header | undefined;
  let mostKnown = -1;
  for (const [index, line] of candidates.entries()) {
    if (line.length > LONGEST_HEADER || line.startsWith("{")) continue;
    for (const delimiter of DELIMITERS.filter((each) => line.includes(each))) {
      const names = cellsOf(line, delimiter);
      const filled = names.filter((name) => name !== "");
      const known = findFields(filled).filter(
        (field, at) => field !== undefined || mapped.has(filled[at] ?? ""),
      ).length;
      if (known <= mostKnown || filled.length < 2) continue;
      const allNames = filled.every((name) => COLUMN_NAME.test(name));
      // Few known names may be prose with commas, unless a row of the same width follows. A table of unknown names
      // is still worth reading, so that the Sources page can offer them for mapping.
      const next = candidates.slice(index + 1).find((each) => each.trim() !== "") ?? "";
      const isHeader =
        known >= 3 ? allNames || !hasJson : allNames && !hasJson && cellsOf(next, delimiter).length === names.length;
      if (isHeader) [best, mostKnown] = [{ index, delimiter, names }, known];
    }
  }
  return best;
}

const NO_VALUE = /^(?:null|none|nan|n\/a|#n\/a|\\n|[-–—])$/i;
const NO_TEXT = /^(?:NULL|\\N|#N\/A)$/;
/** Exports, Turnlog's too, put an apostrophe before text that a spreadsheet would run as a formula. */
const FORMULA_GUARD = /^'(?=[=+\-@\t\r＝＋－＠])/;
const GROUPED = /^[1-9]\d{0,2}([,.'’ \u00a0\u202f])\d{3}(?:\1\d{3})*$/;
const DAY_AND_MONTH = /^(\d\d?)([./-])(\d\d?)\2(\d{4}|\d\d)(?:,? (.+))?$/;
const TWELVE_HOURS = /^(.*?)(\d\d?)(:\d\d(?::\d\d(?:\.\d+)?)?)\s?([ap])m$/i;

/** A cell that could be read in two ways. */
export class Ambiguous {
  constructor(readonly problem: string) {}
}

const READER = Symbol.for("turnlog.rowReader");

/** Reads a value as `field`, if it is a cell that a mapping found under a column's own name. */
export function readMappedCell(line: JsonObject, column: string, field: Field, value: unknown): unknown {
  const reader = (line as { [READER]?: RowReader })[READER];
  return reader && typeof value === "string" && Object.hasOwn(line, column)
    ? reader.readColumnAs(column, field, value)
    : value;
}

/** Reads rows as a spreadsheet saves them, with numbers and dates in its user's locale. */
export class RowReader {
  readonly #fields: (Field | undefined)[];

  constructor(
    private readonly header: Header,
    private readonly dates: DateOrder | undefined,
  ) {
    this.#fields = findFields(header.names);
  }

  /** The row's cells by name; what is wrong with it; or undefined for an empty row or the header again. */
  read(cells: readonly string[]): JsonObject | string | undefined {
    const { names } = this.header;
    if (cells.every((cell) => cell.trim() === "") || cells.every((cell, index) => cell.trim() === names[index])) {
      return undefined;
    }
    if (cells.slice(names.length).some((cell) => cell.trim() !== "")) {
      return `the row has ${cells.length} cells and the header ${names.length}: quote the cells that hold a ${JSON.stringify(this.header.delimiter)}`;
    }
    const row: JsonObject = {};
    const written: JsonObject = {};
    for (const [index, name] of names.entries()) {
      const cell = cells[index];
      if (cell === undefined) break;
      if (name === "" || name === "__proto__") continue;
      const value = this.#readCell(this.#fields[index], cell.trim());
      if (value instanceof Ambiguous) return `${name}: ${value.problem}`;
      if (Object.hasOwn(row, name) && row[name] !== value && this.#fields[index]) {
        return `two columns are named ${name}, and they differ: rename one`;
      }
      row[name] = value;
      written[name] = cell.trim() || undefined;
    }
    return writtenAs(Object.defineProperty(withNestedTags(row), READER, { value: this }), written);
  }

  /** A column with a known name has been read already. */
  readColumnAs(column: string, field: Field, cell: string): string | Ambiguous {
    return this.#fields[this.header.names.indexOf(column)] ? cell : this.#readCell(field, cell);
  }

  #readCell(field: Field | undefined, cell: string): string | Ambiguous {
    if (field === undefined || field === "text") return cell;
    const kind = NUMBER_KINDS[field];
    if (kind === undefined && field !== "ts") return NO_TEXT.test(cell) ? "" : cell.replace(FORMULA_GUARD, "");
    if (NO_VALUE.test(cell)) return "";
    if (field === "ts") return this.#time(cell);
    return kind === "whole" ? this.#whole(cell) : this.#fraction(cell);
  }

  #whole(cell: string): string | Ambiguous {
    const separator = GROUPED.exec(cell)?.[1];
    if (separator === undefined) return cell.replace(/,0{1,2}$/, "");
    // Where commas part the cells, a point is a decimal point, unless the file came from a locale that quotes its numbers.
    if (separator === "." && this.header.delimiter === "," && cell.length <= 7) {
      return new Ambiguous(`"${cell}" could be in thousands or a fraction: save numbers without separators`);
    }
    return cell.replaceAll(separator, "");
  }

  #fraction(written: string): string | Ambiguous {
    const cell = written.replace(/^(?:US)?\$\s?|\s?\$$/, "").replace(/(?<=\d)['’ \u00a0\u202f](?=\d{3})/g, "");
    const { delimiter } = this.header;
    const separator = GROUPED.exec(cell)?.[1];
    if (separator === undefined) {
      // The last mark is the decimal one.
      const decimalComma = cell.lastIndexOf(",") > cell.lastIndexOf(".");
      return decimalComma ? cell.replaceAll(".", "").replace(",", ".") : cell.replaceAll(",", "");
    }
    if (cell.length > 7 || (separator === "," && delimiter === ",")) return cell.replaceAll(separator, "");
    if (separator === "." && delimiter !== ";") return cell;
    return new Ambiguous(`"${written}" could be in thousands or a fraction: save numbers without separators`);
  }

  #time(written: string): string | Ambiguous {
    const [, date, hour, rest, half] = TWELVE_HOURS.exec(written) ?? [];
    const cell = half ? `${date}${(Number(hour) % 12) + (half.toLowerCase() === "p" ? 12 : 0)}${rest}` : written;
    const [, first, separator, second, year, time = ""] = DAY_AND_MONTH.exec(cell) ?? [];
    if (year === undefined) return cell;
    // Guessing row by row would split one file between two readings. Only day-first locales write points.
    const order = this.dates ?? (separator === "." ? "dmy" : undefined);
    if (order === undefined) {
      return new Ambiguous(`"${written}" could be day first or month first: set dates to dmy or mdy`);
    }
    const [day, month] = order === "dmy" ? [first, second] : [second, first];
    return `${year.padStart(4, "20")}-${month}-${day} ${time}`.trim();
  }
}
