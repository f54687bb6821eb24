import { objectMaker } from "./by-name";
import type { FieldDefinition } from "./field-kinds";
import { EVENT_FIELDS, TURN_FIELDS } from "./field-table";
import { ANY_FIELDS } from "./schemas";
import { fold, remembered } from "./spelling";
import type { JsonObject } from "./types";
import { isAbsent } from "./unchecked";

/** What a sender may give besides the checked fields. `text` and `http_status` are only read, and never stored. */
const READ_APART = ["type", "ts", "text", "error", "http_status", "tags"] as const;

export type Field = keyof typeof ANY_FIELDS.shape | (typeof READ_APART)[number];

export const FIELDS = [...Object.keys(ANY_FIELDS.shape), ...READ_APART] as Field[];

const DEFINITIONS: Partial<Record<Field, Pick<FieldDefinition, "spellings">>> = {
  ...(TURN_FIELDS as Record<string, FieldDefinition>),
  ...(EVENT_FIELDS as Record<string, FieldDefinition>),
  http_status: { spellings: ["http_status", "status_code", "status"] },
};

interface Spelling {
  field: Field;
  /** Where that is in `FIELDS`. */
  slot: number;
  /** Of two keys for one field, the lower rank wins. */
  rank: number;
}

const BY_FOLDED = new Map(
  FIELDS.flatMap((field, slot) =>
    (DEFINITIONS[field]?.spellings ?? [field]).map((exact, order) => [fold(exact), { field, slot, exact, order }]),
  ),
);

export const spellingOf: (key: string) => Spelling | null = remembered((key) => {
  const known = BY_FOLDED.get(fold(key));
  return known ? { field: known.field, slot: known.slot, rank: 2 * known.order + (key === known.exact ? 0 : 1) } : null;
});

/** A record's values under their proper names, not yet checked. */
export type Draft = Partial<Record<Field, unknown>>;

const makeDraft = objectMaker(FIELDS);

type Admits = (field: Field, value: unknown) => boolean;

/** Picks out the fields that Turnlog knows. The rest may hold prompts and goes no further. */
export function draftOf(raw: JsonObject, admits?: Admits): Draft {
  const values = new Array<unknown>(FIELDS.length);
  let rivalled: Set<Field> | undefined;
  for (const key in raw) {
    // Read before any `continue`. If an object with no hidden class skipped it, V8 would recompile this without end.
    const value = raw[key];
    const spelling = spellingOf(key);
    if (spelling === null) continue;
    const { field, slot } = spelling;
    if (admits && !admits(field, value)) continue;
    if (isAbsent(value)) {
      if (field === "text" && value !== undefined) values[slot] ??= "";
    } else if (spelling.rank === 0 || values[slot] === undefined) values[slot] = value;
    else rivalled = (rivalled ?? new Set<Field>()).add(field);
  }
  const draft = makeDraft(values);
  if (rivalled) for (const field of rivalled) draft[field] = strongest(field, raw, admits);
  return draft;
}

function strongest(field: Field, raw: JsonObject, admits: Admits | undefined): unknown {
  let best: { rank: number; value: unknown } | undefined;
  for (const key in raw) {
    const spelling = spellingOf(key);
    const value = raw[key];
    if (spelling?.field !== field || isAbsent(value) || admits?.(field, value) === false) continue;
    if (!best || spelling.rank < best.rank) best = { rank: spelling.rank, value };
  }
  return best?.value;
}
