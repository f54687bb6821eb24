import type { JsonObject } from "@/lib/records/types";

const MOST_PAIRS = 10_000;
const KEY = /^[\p{L}_@][\p{L}\p{N}_@./-]*$/u;

function endOfQuoted(text: string, open: number): number {
  for (let close = text.indexOf('"', open + 1); close !== -1; close = text.indexOf('"', close + 1)) {
    let backslashes = 0;
    while (text[close - 1 - backslashes] === "\\") backslashes++;
    if (backslashes % 2 === 0) return close;
  }
  return text.length;
}

const ESCAPES: Record<string, string> = { n: "\n", r: "\r", t: "\t" };

function unescaped(quoted: string): string {
  return quoted.replace(/\\(?:u([\da-f]{4})|(.))/gis, (_escape, code: string | undefined, character: string) =>
    code ? String.fromCharCode(Number.parseInt(code, 16)) : (ESCAPES[character] ?? character),
  );
}

function endOfWord(text: string, start: number): number {
  let end = start;
  while (end < text.length && text.charCodeAt(end) > 0x20) end++;
  return end;
}

/** How Go, Python and JavaScript loggers print a value that is not there. */
const NULLS: readonly string[] = ["<nil>", "nil", "null", "None", "undefined"];

/**
 * Reads the `key=value` pairs of a line, passing over bare words such as a time or level in front of them.
 * Undefined for a line with fewer than two pairs, which is prose.
 */
export function parseLogfmt(text: string): JsonObject | undefined {
  const pairs: JsonObject = Object.create(null);
  let count = 0;
  let position = 0;
  for (let equals = text.indexOf("="); equals !== -1 && count < MOST_PAIRS; equals = text.indexOf("=", position)) {
    let start = equals;
    while (start > position && text.charCodeAt(start - 1) > 0x20) start--;
    const key = text.slice(start, equals);
    const isQuoted = text[equals + 1] === '"';
    const end = isQuoted ? endOfQuoted(text, equals + 1) : endOfWord(text, equals + 1);
    const value = text.slice(equals + (isQuoted ? 2 : 1), end);
    position = end + 1;
    if (!KEY.test(key)) continue;
    count++;
    if (isQuoted) pairs[key] = value.includes("\\") ? unescaped(value) : value;
    else if (!NULLS.includes(value)) pairs[key] = value;
  }
  return count < 2 ? undefined : pairs;
}

const LEADING_TIME = /^\[?(\d{4}[-/]\d\d[-/]\d\d[T ]\d\d:\d\d:\d\d(?:[.,]\d+)?(?:Z|[+-]\d\d:?\d\d)?)/;

/** The time that many loggers print in front of the pairs. */
export function leadingTime(text: string): string | undefined {
  return LEADING_TIME.exec(text)?.[1];
}
