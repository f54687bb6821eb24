import { WHOLES } from "@/lib/formats/count-targets";
import { type Found, listSteps, listValues, writePath } from "@/lib/formats/entry-values";
import { objectOf } from "@/lib/formats/json";
import { type MappingRule, mappingRules } from "@/lib/formats/mapping";
import { listStepsInContent } from "@/lib/formats/private-keys";
import { RESPONSES } from "@/lib/formats/response";
import { Ambiguous, readMappedCell } from "@/lib/formats/spreadsheet";
import type { Drafted } from "@/lib/ingest/entry-reader";
import type { Draft } from "@/lib/records/fields";
import { typeOf } from "@/lib/records/read-record";
import { isJsonObject, type JsonObject } from "@/lib/records/types";
import { EARLIEST_TS, fillFrom } from "@/lib/records/unchecked";
import { describeValue } from "@/lib/records/values";
import { guessCounts } from "./count-guesses";
import { type Guess, guessFields } from "./field-guesses";

/** A rule that the lines seem to need. */
export interface Proposal {
  rule: MappingRule;
  /** What it finds in the first line that it applies to. */
  example: string;
  note: string | null;
}

const MOST_PROPOSALS = 30;
const WOULD_DOUBLE = "Lines that were stored without it count twice if you send them again.";

/** The outermost object that reads as a provider's whole response, and what it says. */
function guessResponse(values: readonly Found[]): { guess: Guess; fields: Draft } | undefined {
  for (const found of values) {
    const body = found.value;
    if (!isJsonObject(body) || listStepsInContent(found).length > 0) continue;
    const format = RESPONSES.find((each) => each.recognises(body));
    const fields = format?.read(body).fields;
    if (!format || !fields?.stop_reason) continue;
    return { guess: { found, to: "response", note: `It is read as ${format.name}.` }, fields };
  }
  return undefined;
}

/** A structure in a field is about to be rejected, so the field still needs a rule. */
function dropStructures(draft: Draft): Draft {
  return Object.fromEntries(
    Object.entries(draft).filter(([field, value]) => field === "error" || typeof value !== "object"),
  );
}

/** A table writes its times and numbers in its user's locale. One that reads in two ways is still a time or a number. */
function readAsCell(line: JsonObject, found: Found): Found {
  if (found.parent || typeof found.value !== "string") return found;
  const isDate = /\d[./-]\d\d?[./-]\d/.test(found.value);
  const isWhole = !/cost|usd|spend|price/i.test(found.key);
  const cell = readMappedCell(line, found.key, isDate ? "ts" : isWhole ? "input_tokens" : "cost_usd", found.value);
  if (cell === found.value) return found;
  return { ...found, value: cell instanceof Ambiguous ? (isDate ? EARLIEST_TS : 1) : cell };
}

function guessAll({ entry, draft, reading }: Drafted, isStoredAlready: boolean): Guess[] {
  const known = dropStructures(draft);
  const isCounted = known.input_tokens !== undefined && known.output_tokens !== undefined;
  // A reader that found the counts knows its lines better than a guess does.
  if ((entry.format && isCounted) || (typeOf(known) ?? "turn") !== "turn") return [];
  let values = listValues(entry).map((found) => readAsCell(objectOf(entry.line), found));
  const response = isCounted && !reading ? undefined : guessResponse(values);
  if (response) values = values.filter((found) => !listSteps(found).includes(response.guess.found));
  fillFrom(known, response?.fields);
  // Another id or time would make a second turn of a line that is sent again.
  if (isStoredAlready && known.ts !== undefined) known.id ??= "";

  const counts = guessCounts(values, known);
  const others = guessFields(
    values.filter((found) => !counts.some((guess) => guess.found === found)),
    known,
  );
  const guesses = [
    ...(response && !isCounted ? [response.guess] : []),
    ...others.filter(({ to }) => to === "model"),
    ...counts,
    ...others.filter(({ to }) => to !== "model"),
  ];
  const filled = fillFrom({ ...known }, Object.fromEntries(guesses.map(({ to }) => [WHOLES[to] ?? to, true])));
  // Ordinary log lines have times, ids and users too.
  const isCall = typeOf(filled) === "turn" && (filled.model !== undefined || counts.length > 1);
  return isCall ? guesses : [];
}

function describeExample({ found, to }: Guess, { entry }: Drafted): string {
  if (to === "response") return "a provider’s response";
  return to === "text"
    ? `text of ${String(found.value).length} characters`
    : describeValue(found.parent ? found.value : (objectOf(entry.line)[found.key] ?? found.value));
}

/** Gathers the rules that some lines need on top of those that they were read with. */
export class Proposals {
  readonly #byPath = new Map<string, Proposal>();
  /** The values seen under each path that may be the id. */
  readonly #ids = new Map<string, Map<unknown, string>>();
  readonly #notIds = new Set<string>();

  /** `isStoredAlready` is for a line that a post would accept today. */
  add(read: Drafted, isStoredAlready: boolean): void {
    for (const guess of guessAll(read, isStoredAlready)) {
      const rule = { from: writePath(guess.found), to: guess.to };
      if (!mappingRules.safeParse([rule]).success) continue;
      if (rule.to === "id") this.#noteId(rule.from, guess.found.value, JSON.stringify(read.entry.line));
      // One line that shows a part to be left out settles it for the lines that cannot show it.
      if (this.#byPath.has(rule.from) && !(rule.to in WHOLES)) continue;
      const note = isStoredAlready && (rule.to === "ts" || rule.to === "id") ? WOULD_DOUBLE : guess.note;
      this.#byPath.set(rule.from, { rule, example: describeExample(guess, read), note: note ?? null });
    }
  }

  list(): Proposal[] {
    return [...this.#byPath.values()].filter(({ rule }) => !this.#notIds.has(rule.from)).slice(0, MOST_PROPOSALS);
  }

  /** An id that two different lines share would merge their calls. */
  #noteId(path: string, id: unknown, line: string): void {
    const seen = this.#ids.get(path) ?? new Map<unknown, string>();
    if ((seen.get(id) ?? line) !== line) this.#notIds.add(path);
    this.#ids.set(path, seen.set(id, line));
  }
}
