import type { Draft } from "@/lib/records/fields";
import { fold, remembered } from "@/lib/records/spelling";
import { isJsonObject, type JsonObject } from "@/lib/records/types";
import { countOf } from "./json";

export const TOTALS_REFUSAL =
  "this is a table of totals, where a row sums many calls, and Turnlog stores single calls: send a log or an export with one row for each call";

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

  const count = countOf(calls) ?? Number.NaN;
  const isSingle = hasOutcome || (singleCall ?? draft.duration_ms ?? draft.text ?? draft.error) !== undefined;
  if (count > 1 && isDay) return true;
  if (isSingle) return false;
  if (count > 1 || report !== undefined) return true;
  return (
    draft.id === undefined &&
    (count >= 0 ? isDay || period !== undefined : draft.ts === undefined && isWholeDay(period))
  );
}

/** Whether a line is a row of totals, or a report that lists such rows. `draft` is what was read from it. */
export function holdsTotals(line: JsonObject, draft: Draft): boolean {
  return isRowOfTotals(line, draft, 0);
}
