import { type Draft, type Field, spellingOf } from "@/lib/records/fields";
import { remembered } from "@/lib/records/spelling";
import type { JsonObject } from "@/lib/records/types";
import { type CountKind, nameCount, readWhole } from "./count-names";
import type { Entry } from "./entries";
import { DEEPEST, type Found, listValues, splitWords } from "./entry-values";
import { objectOf, textOf } from "./json";
import { writeSafePath } from "./private-keys";

const MOST_NAMED = 8;

/** A number under a token-like key that no reader or rule took. */
export interface UnreadCount {
  path: string;
  count: number;
}

/** What became of lines with such counts. */
export function describeUnread(wereStored: boolean): string {
  return wereStored
    ? "turns were stored without their input or output tokens, though their lines hold counts that were not read"
    : "lines were skipped, though they name a model and hold counts";
}

export const COUNT_FIELDS: Partial<Record<CountKind, Field>> = {
  input: "input_tokens",
  uncachedInput: "input_tokens",
  output: "output_tokens",
  cacheRead: "cache_read_tokens",
  cacheWrite: "cache_write_tokens",
  cacheWrite1h: "cache_write_1h_tokens",
  reasoning: "reasoning_tokens",
};

const TOKEN_HINT = /tok|tkn|usage|eval/i;
const hintIn = remembered((key) => (TOKEN_HINT.test(key) ? (spellingOf(key) ? "native" : "foreign") : null));

/** A quick look that spares most lines the search. Native names at the top were read, if the line was stored. */
function hasHint(value: unknown, depth: number, isStored: boolean, leftOut?: string): boolean {
  if (typeof value === "string") return (value[0] === "{" || value[0] === "[") && TOKEN_HINT.test(value);
  if (typeof value !== "object" || value === null || depth > DEEPEST) return false;
  if (Array.isArray(value)) {
    // In OTLP's pairs the name is a value.
    return value.some((item) => hasHint(item, depth + 1, false) || TOKEN_HINT.test(textOf(objectOf(item).key) ?? ""));
  }
  for (const key in value) {
    const hint = hintIn(key);
    if (hint === "foreign" || (hint === "native" && !isStored)) return true;
    if (key !== leftOut && hasHint((value as JsonObject)[key], depth + 1, false)) return true;
  }
  return false;
}

function mayHoldCounts({ line, layers }: Entry, isStored: boolean): boolean {
  return hasHint(line, 1, isStored) || Boolean(layers?.some(({ object, key }) => hasHint(object, 1, false, key)));
}

function listUnread(values: readonly Found[], draft: Draft): UnreadCount[] | undefined {
  const unread = new Map<string, number>();
  for (const found of values) {
    const named = nameCount(found);
    // A zero says nothing: several programs write it for a count that they do not know.
    if (!named?.isTokenLike || named.count === 0) continue;
    const field = COUNT_FIELDS[named.kind];
    const isRead = field
      ? draft[field] !== undefined
      : Object.values({ ...draft, ...(draft.extra_usage as object) }).some((value) => readWhole(value) === named.count);
    const path = isRead ? undefined : writeSafePath(found);
    if (path !== undefined && unread.set(path, named.count).size === MOST_NAMED) break;
  }
  return unread.size === 0 ? undefined : Array.from(unread, ([path, count]) => ({ path, count }));
}

/** For a turn that lacks its input or output: the counts that its line seems to hold all the same. */
export function findUnreadCounts(entry: Entry, draft: Draft): UnreadCount[] | undefined {
  if (draft.input_tokens !== undefined && (draft.output_tokens !== undefined || draft.purpose === "embedding")) {
    return undefined;
  }
  return mayHoldCounts(entry, true) ? listUnread(listValues(entry), draft) : undefined;
}

const MODEL_WORD = /^(?:model|modelid|modelname|llm|engine|deployment)$/;

function namesModel({ key, value, parent }: Found): boolean {
  const names = [...splitWords(key), ...splitWords(parent?.key ?? "")];
  return typeof value === "string" && value !== "" && names.some((name) => MODEL_WORD.test(name));
}

/** For a line that was taken for no record: its counts, if it names a model too, and so is likely a call. */
export function findSkippedCounts(entry: Entry): UnreadCount[] | undefined {
  const values = mayHoldCounts(entry, false) ? listValues(entry) : [];
  return values.some(namesModel) ? listUnread(values, {}) : undefined;
}
