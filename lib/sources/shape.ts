import { maskError } from "@/lib/records/error-text";
import { codePoints } from "@/lib/records/reply-text";
import { isJsonObject, type JsonObject } from "@/lib/records/types";

const MOST_KEYS = 60;
const DEEPEST = 4;

/** Latin letters only: in a script without spaces a whole sentence would pass for a word. */
const SHORT_WORD = /^[A-Za-z][\w.-]{0,23}$/;
/** In other scripts, only what is too short for a sentence. */
const KEY_NAME = /^[\w@$.()/-]{1,40}(?: [\w.()/-]{1,20}){0,2}$|^[\p{L}\p{N}_]{1,8}$/u;
/** Under these even one word is a prompt, a reply or a secret. */
const PRIVATE_KEY =
  /text|content|prompt|reply|answer|question|query|input|output|completion|response|pass|secret|token|key|auth|cookie/i;

/** A user can be erased from the records, so nothing that names one is kept here. */
const PERSON_KEY = /user|uid|customer|account|mail|phone/i;

/** A key of a line, and as much about its value as may be stored. */
export interface KeyShape {
  path: string;
  value: string;
}

function isShortWord(text: string): boolean {
  return SHORT_WORD.test(text) && maskError(text) === text;
}

function lengthOnly(text: string): string {
  const length = codePoints(text);
  return `text of ${length} ${length === 1 ? "character" : "characters"}`;
}

function describe(value: unknown, key: string): string {
  if (typeof value === "string")
    return isShortWord(value) && !PRIVATE_KEY.test(key) && !PERSON_KEY.test(key)
      ? JSON.stringify(value)
      : lengthOnly(value);
  if (typeof value === "number" && PERSON_KEY.test(key)) return "a number";
  if (Array.isArray(value)) return `a list of ${value.length}`;
  return isJsonObject(value) ? "an object" : String(value);
}

function* keysOf(object: JsonObject, prefix: string, depth: number): Generator<KeyShape> {
  for (const key in object) {
    const path = prefix + (KEY_NAME.test(key) && maskError(key) === key ? key : `(${lengthOnly(key)})`);
    const value = object[key];
    const [inner, step] = Array.isArray(value) ? [value[0], ".0."] : [value, "."];
    if (isJsonObject(inner) && depth < DEEPEST && Object.keys(inner).length > 0)
      yield* keysOf(inner, path + step, depth + 1);
    else if (value !== undefined) yield { path, value: describe(value, PERSON_KEY.test(prefix) ? path : key) };
  }
}

/** A line's keys without its text: of a string, only its length, unless it is a single short word. */
export function shapeOf(line: JsonObject | string): KeyShape[] {
  if (typeof line === "string") return [{ path: "(the line)", value: lengthOnly(line) }];
  const keys: KeyShape[] = [];
  for (const key of keysOf(line, "", 1)) if (keys.push(key) === MOST_KEYS) break;
  return keys;
}

/** A reason may quote the value at fault to its sender. What is stored keeps to the same rule as the keys. */
export function storableReason(reason: string): string {
  return reason.replace(/(?<=got |: )"(?:\\.|[^"\\])*"(?=$| could)/g, (quoted) => {
    const text = quoted.slice(1, -1);
    return isShortWord(text) ? quoted : lengthOnly(text);
  });
}
