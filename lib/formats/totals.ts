import type { Draft } from "@/lib/records/fields";
import { Rejection } from "@/lib/records/read-record";
import { fold, remembered } from "@/lib/records/spelling";
import { isJsonObject, type JsonObject } from "@/lib/records/types";
import { count } from "@/lib/records/values";
import { DAY, MINUTE } from "@/lib/time/units";
import { countOf, stampOf } from "./json";
import { readMappedCell } from "./spreadsheet";

const SIGNS = {
  /** How many calls a row sums. */
  calls:
    /^(?:(?:num|numberof|n|total)(?:model|api|llm)?(?:request|call)s|(?:api|llm)?(?:requests|calls)(?:count)?|(?:request|call)count)$/,
  /** The names of OpenAI's, Anthropic's, LiteLLM's, ccusage's and Langfuse's reports. */
  report:
    /^(?:nummodelrequests|usagedate(?:utc)?|startingat|successfulrequests|modelsused|modelbreakdowns|countobservations)$/,
  period: /^(?:day|week|month|period(?:start)?|bucket(?:start)?)$/,
  figure: /token|^(?:usage|spend|(?:total)?cost(?:usd)?|totalusd|results|metrics)$/,
  /** Where an API's answer lists its rows. */
  rows: /^(?:data|results|daily|weekly|monthly|sessions|blocks)$/,
  singleCall: /^(?:generationid|latency(?:ms)?|httpstatus)$/,
} as const;
type Sign = keyof typeof SIGNS;

const signsOfKey = remembered((key): Sign[] =>
  (Object.keys(SIGNS) as Sign[]).filter((sign) => SIGNS[sign].test(fold(key))),
);

const WHOLE_DAY = /^\d{4}[-/]\d\d?(?:[-/]\d\d?(?:[T ]00:00(?::00(?:\.0+)?)? ?(?:Z|UTC|\+00:?00)?)?)?$/;
const DEEPEST = 2;

function isWholeDay(time: unknown): boolean {
  return (
    typeof time === "string" && time.length <= 32 && !(time[10] === "T" && time[12] !== "0") && WHOLE_DAY.test(time)
  );
}

/** Each sign with the value of its first key. LiteLLM keeps a row's figures under `metrics`. */
function findSigns(row: JsonObject): Partial<Record<Sign, unknown>> {
  const found: Partial<Record<Sign, unknown>> = {};
  for (const object of isJsonObject(row.metrics) ? [row.metrics, row] : [row]) {
    for (const key in object) {
      for (const sign of signsOfKey(key)) if (object[key] !== "") found[sign] ??= object[key];
    }
  }
  return found;
}

function isRowOfTotals(row: JsonObject, draft: Draft, depth: number): boolean {
  // A line that says it is a turn, or that a reader took for one, has a type.
  const hasOutcome =
    draft.type === "turn" ||
    (draft.stop_reason ?? draft.text_length ?? draft.request_id ?? draft.trace_id) !== undefined;
  const isDay = isWholeDay(draft.ts ?? row.date);
  if (hasOutcome && !isDay) return false;

  const { calls, report, period, figure, rows, singleCall } = findSigns(row);
  const [first] = Array.isArray(rows) && depth < DEEPEST ? rows : [];
  if (row.object === "bucket" || (first !== undefined && isJsonObject(row.totals))) return true;
  if (isJsonObject(first) && !hasOutcome && isRowOfTotals(first, {}, depth + 1)) return true;
  if ((figure ?? draft.input_tokens ?? draft.output_tokens) === undefined) return false;

  const number = countOf(calls) ?? Number.NaN;
  const isSingle = hasOutcome || (singleCall ?? draft.duration_ms ?? draft.text ?? draft.error) !== undefined;
  if (number > 1 && isDay) return true;
  if (isSingle) return false;
  if (number > 1 || report !== undefined) return true;
  return (
    draft.id === undefined &&
    (number >= 0 ? isDay || period !== undefined : draft.ts === undefined && isWholeDay(period))
  );
}

/** Whether a line is a row of totals, or a report that lists such rows. `draft` is what was read from it. */
export function holdsTotals(line: JsonObject, draft: Draft): boolean {
  return isRowOfTotals(line, draft, 0);
}

/** How many calls a row says that it sums, under any of the usual names. The count is only a help, so a bad one is none. */
export function findCallCount(row: JsonObject): number | undefined {
  const key = Object.keys(row).find((each) => signsOfKey(each).includes("calls"));
  return key === undefined ? undefined : count.safeParse(readMappedCell(row, key, "requests", row[key])).data;
}

const PART =
  /(?:endpoint|account|project|workspace|organi[sz]ation|org|subscription|deployment|resource|team|user|key|region|tier|sku|meter|item|provider|.type|description)(?:id|name|hash|alias)?$/;

/** The cells that say which part of a model's day a row is, such as its endpoint or API key, in the order of their names. */
export function findParts(row: JsonObject): [name: string, value: string][] {
  return Object.entries(row)
    .map(([key, value]): [string, string] => [fold(key), isJsonObject(value) ? "" : String(value ?? "")])
    .filter(([name]) => PART.test(name) && !["provider", "sourcetype"].includes(name))
    .sort(([a], [b]) => (a < b ? -1 : 1));
}

const LONGER_PERIOD = /^(?:week|month)(?:start|of)?$/;
const PERIOD_START = /^(?:date|day|start(?:time|date|ingat)?|(?:period|bucket)start)$/;
const PERIOD_END = /^(?:end(?:time|date|ingat)?|(?:period|bucket)end)$/;

/** A week, a month or a day's first hour begins at midnight too, and must not pass for that day. */
export function findPeriodProblem(row: JsonObject): Rejection | undefined {
  const findKey = (pattern: RegExp): string | undefined => Object.keys(row).find((key) => pattern.test(fold(key)));
  const [longer, start, end] = [LONGER_PERIOD, PERIOD_START, PERIOD_END].map(findKey);
  const length = start && end ? (stampOf(row[end]) ?? Number.NaN) - (stampOf(row[start]) ?? Number.NaN) : Number.NaN;
  // A day may end at the next midnight, in its last second, or on its own date.
  const isOtherLength = length > DAY || (length > 0 && length < DAY - MINUTE);
  if (!isOtherLength && !(longer && !start)) return undefined;
  return new Rejection("ts", "a row of totals must sum one UTC day. A month's amount can be typed in on the statement");
}
