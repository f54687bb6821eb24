import { maskError } from "@/lib/records/error-text";
import { isPlainKey } from "./count-names";
import { type Found, listSteps, splitWords } from "./entry-values";

/** What stands under these was written by a user, a model or a tool, down to its keys. */
const CONTENT =
  /^(?:prompts?|text|contents?|messages|history|reply|answer|question|query|inputs?|outputs?|completion|arguments|args|parts|tools|variables|documents?)$/;
/** The keys under these may be people or secrets. */
const KEYED_BY_SECRET = /^(?:users?|customers?|accounts?|tenants?|e?mails?|keys?|secrets?|auth|cookies?|by|per)$/;
const IDENTIFIER = /^[A-Za-z_@$][\w$./-]{0,79}$/;

const hasWord = (key: string, pattern: RegExp): boolean => splitWords(key).some((word) => pattern.test(word));

export function isContentKey(key: string): boolean {
  return hasWord(key, CONTENT);
}

/** The steps of a value's path that lie inside a prompt, a reply or the like. */
export function listStepsInContent(found: Found): Found[] {
  const steps = listSteps(found);
  const start = steps.findIndex(({ key, carriesLine }) => !carriesLine && isContentKey(key));
  return start === -1 ? [] : steps.slice(start + 1);
}

function isShown({ key, parent }: Found): boolean {
  if (isPlainKey(key)) return true;
  if (!IDENTIFIER.test(key) || /\d{4}/.test(key) || hasWord(parent?.key ?? "", KEYED_BY_SECRET)) return false;
  // Apart, the words of a long name no longer look like a key, and a key's random letters still do.
  const looksRandom = /\d/.test(key) || splitWords(key).length * 3 > key.length;
  return !(looksRandom || /^[a-z]{2,4}[-_]/.test(key)) || maskError(key) === key;
}

/** A path that may be answered and stored, with `*` for each key that may be data. Undefined inside a prompt. */
export function writeSafePath(found: Found): string | undefined {
  if (!listStepsInContent(found).every(({ key }) => isPlainKey(key))) return undefined;
  return listSteps(found)
    .map((step) => (isShown(step) ? step.key : "*"))
    .join(".");
}
