import { tagNameOf } from "@/lib/records/dimensions";
import type { Draft } from "@/lib/records/fields";
import { Rejection } from "@/lib/records/read-record";
import type { JsonObject } from "@/lib/records/types";
import { isAbsent } from "@/lib/records/unchecked";
import { INPUT_WITHOUT_CACHE, OUTPUT_WITHOUT_REASONING } from "./count-targets";
import type { Reading } from "./format";
import { countOf, objectOf, plus, unquoted } from "./json";
import { extraName, fieldSetBy, type MappingRule } from "./mapping";
import { readResponse } from "./response";
import { Ambiguous, readMappedCell } from "./spreadsheet";
import type { Apart } from "./usage";
import { addResponse, readErrorBody } from "./wrapped-response";

/** What a service's rules find in one line. */
export interface Mapped {
  fields: Draft;
  apart: Apart;
  /** What the provider's response that a rule points at says. */
  response?: Reading;
  /** Why a value that a rule points at could not be read. */
  problem?: Rejection;
  /** The line's `text` is data that the rules read, and no reply. */
  readsText: boolean;
}

const INTO_TEXT = /(?:^|\.)text[.[]/i;

function takeResponse(mapped: Mapped, from: string, found: unknown): void {
  const body = unquoted(found);
  mapped.response ??= readResponse(objectOf(body)) ?? readErrorBody(objectOf(body));
  mapped.readsText ||= INTO_TEXT.test(`${from}.`);
  if (body === undefined)
    mapped.problem ??= new Rejection("response", `${from} is not valid JSON: it may be cut short`);
}

function takeValue({ fields, apart }: Mapped, to: string, value: unknown): void {
  const [tag, extra, field] = [tagNameOf(to), extraName(to), fieldSetBy(to)];
  if (tag !== undefined) fields.tags = { [tag]: value, ...objectOf(fields.tags) };
  else if (extra !== undefined) fields.extra_usage = { [extra]: value, ...objectOf(unquoted(fields.extra_usage)) };
  else if (fields[field] === undefined) {
    fields[field] = value;
    apart.cache ||= to === INPUT_WITHOUT_CACHE;
    apart.reasoning ||= to === OUTPUT_WITHOUT_REASONING;
  }
}

/** Undefined if no rule applies. Of two rules for one field, the first wins. */
export function applyRules(
  rules: readonly MappingRule[],
  line: JsonObject,
  find: (path: string) => unknown,
): Mapped | Rejection | undefined {
  let mapped: Mapped | undefined;
  for (const { from, equals, to, value } of rules) {
    let found = find(from.includes("[") ? from.replace(/\[(\d+)\]/g, ".$1") : from);
    const isCopied = value === undefined && equals === undefined && tagNameOf(to) === undefined;
    if (isCopied) found = readMappedCell(line, from, fieldSetBy(to), found);
    if (found instanceof Ambiguous) return new Rejection(fieldSetBy(to), `${from}: ${found.problem}`);
    // An empty reply is a reply of length 0.
    if (isAbsent(found) && !(to === "text" && found !== undefined)) continue;
    if (equals !== undefined && (typeof found === "object" || String(found) !== String(equals))) continue;
    mapped ??= { fields: {}, apart: {}, readsText: rules.some((rule) => INTO_TEXT.test(rule.from)) };
    if (to === "response") takeResponse(mapped, from, found);
    else takeValue(mapped, to, value ?? found ?? "");
  }
  return mapped;
}

/** A count that is no number stays as it was written, for the message that rejects it. */
function addParts(whole: unknown, ...parts: unknown[]): unknown {
  const sum = plus(whole, ...parts);
  return Number.isNaN(sum) ? whole : sum;
}

function addLeftOutParts(draft: Draft, { cache, reasoning }: Apart): void {
  if (cache) {
    const [written = 0, hourLong = 0] = [draft.cache_write_tokens, draft.cache_write_1h_tokens].map(countOf);
    const allWritten = hourLong > written ? written + hourLong : written;
    draft.input_tokens = addParts(draft.input_tokens, draft.cache_read_tokens, allWritten);
  }
  if (reasoning) draft.output_tokens = addParts(draft.output_tokens, draft.reasoning_tokens);
}

/**
 * Puts what the rules found into a line's draft. It is the user's own word on their line, so it outranks the line's
 * fields, as those outrank a response's. Gives the response's reading, if there is one.
 */
export function addMapped(draft: Draft, { fields, apart, response, readsText }: Mapped): Reading | undefined {
  if (readsText && unquoted(draft.text) !== draft.text) draft.text = undefined;
  if (fields.text !== undefined) draft.text_length = undefined;
  const { tags, extra_usage } = draft;
  Object.assign(draft, fields);
  const reading = response && addResponse(draft, { ...response });
  if (fields.tags) draft.tags = { ...objectOf(tags), ...objectOf(fields.tags) };
  if (typeof fields.extra_usage === "object") {
    const others = objectOf(unquoted(extra_usage ?? response?.fields?.extra_usage));
    draft.extra_usage = { ...others, ...fields.extra_usage };
  }
  addLeftOutParts(draft, apart);
  return reading;
}
