const QUOTE = 0x22;
const BACKSLASH = 0x5c;
const NEWLINE = 0x0a;

/** Where the string that opens at `start` ends. JSON strings hold no raw newline, so a broken one stops there. */
function endOfString(text: string, start: number): number {
  for (let index = start + 1; index < text.length; index++) {
    const code = text.charCodeAt(index);
    if (code === QUOTE || code === NEWLINE) return index;
    if (code === BACKSLASH) index++;
  }
  return text.length;
}

/** How many more brackets a line opens than it closes. */
export function depthChange(line: string): number {
  let depth = 0;
  for (let index = 0; index < line.length; index++) {
    const character = line[index];
    if (character === '"') index = endOfString(line, index);
    else if (character === "{" || character === "[") depth++;
    else if (character === "}" || character === "]") depth--;
  }
  return depth;
}

/** Cuts text into its outermost values, without judging them, so that a broken one spoils no other. */
export function* outermostValues(text: string): Generator<string> {
  let depth = 0;
  let start = 0;
  for (let index = 0; index <= text.length; index++) {
    const character = text[index];
    let end: number | undefined;
    if (character === '"') index = Math.min(endOfString(text, index), text.length - 1);
    else if (character === "{" || character === "[") depth++;
    else if ((character === "}" || character === "]") && depth > 0 && --depth === 0) end = index + 1;
    else if (character === undefined || (character === "," && depth === 0)) end = index;
    if (end === undefined) continue;
    const value = text.slice(start, end).trim();
    if (value !== "") yield value;
    start = index + 1;
  }
}

/** A parsed value takes some 60 bytes however short its text, so a limit on bytes alone would not bound the memory. */
export const MOST_VALUES = 2_000_000;

export function hasTooManyValues(text: string): boolean {
  if (text.length <= MOST_VALUES) return false;
  let values = 0;
  for (let index = 0; index < text.length && values <= MOST_VALUES; index++) {
    const character = text[index];
    if (character === '"') index = endOfString(text, index);
    else if (character === "," || character === "{" || character === "[") values++;
  }
  return values > MOST_VALUES;
}
