import type { ZodError } from "zod";
import { parseTimestamp } from "@/lib/time/timestamp";
import { DAY, iso } from "@/lib/time/units";
import { buildBillingRecord, findBillingProblem } from "./billing/read-billing";
import { buildTurn } from "./build-turn";
import type { Draft, Field } from "./fields";
import { visibleLength } from "./reply-text";
import { SCHEMAS } from "./schemas";
import { matcherOf } from "./spelling";
import { readTags } from "./tags";
import { DEFAULT_SERVICE, RECORD_TYPES, type RecordType, type StoredRecord, type Tag } from "./types";
import { EARLIEST_TS } from "./unchecked";
import { describeValue, LARGEST_COUNT } from "./values";

/** What one request says about all of its records. */
export interface ReadContext {
  now: number;
  defaultTags: readonly Tag[];
  placeWallClock: (wall: number) => number;
  warn: (message: string) => void;
}

export class Rejection {
  constructor(
    readonly field: string | undefined,
    readonly message: string,
  ) {}
}

export const namedType = matcherOf(RECORD_TYPES);

/** Which record a draft is, or null for an ordinary log line. */
export function typeOf(draft: Draft): RecordType | null {
  const named = typeof draft.type === "string" ? namedType(draft.type) : null;
  // A program may have a `type` of its own, and call a turn about an invoice "billing".
  const isCall = named === "billing" && draft.model !== undefined && draft.stop_reason !== undefined;
  if (named && !(isCall && (draft.billing ?? draft.charged) === undefined)) return named;
  if ((draft.stop_reason ?? draft.output_tokens ?? draft.text_length) !== undefined) return "turn";
  const callDetail = draft.context_window ?? draft.input_tokens ?? draft.cost_usd ?? (draft.error || undefined);
  return draft.model !== undefined && callDetail !== undefined ? "turn" : null;
}

/** The types that `readRecord` reads. */
export type LoggedType = Exclude<RecordType, "daily_total">;

/** Checks and completes a draft. A record that came with no id has "" for one. */
export function readRecord(draft: Draft, type: LoggedType, context: ReadContext): StoredRecord | Rejection {
  const ts = readTime(draft.ts, context);
  if (typeof ts !== "number") return ts;
  if (type === "billing") return readBilling(draft, ts, context);
  return type === "turn" ? readTurn(draft, ts, context) : readOther(draft, type, ts);
}

export function readTime(value: unknown, context: ReadContext): number | Rejection {
  if (value === undefined) return context.now;
  const ts = parseTimestamp(value, context.placeWallClock);
  if (ts === undefined) return new Rejection("ts", `expected ISO 8601 or an epoch time, got ${describeValue(value)}`);
  if (ts < EARLIEST_TS) return new Rejection("ts", `${iso(ts)} is before 2020`);
  return ts > context.now + DAY ? new Rejection("ts", `${iso(ts)} is over a day ahead`) : ts;
}

export function firstIssue({ issues: [issue] }: ZodError): Rejection {
  return new Rejection(issue?.path.join("."), issue?.message ?? "invalid");
}

function readTurn(draft: Draft, ts: number, context: ReadContext): StoredRecord | Rejection {
  if (draft.model === undefined) return new Rejection("model", "a turn needs a model");
  if (typeof draft.text === "string") draft.text_length ??= visibleLength(draft.text);
  const checked = SCHEMAS.turn.safeParse(draft);
  if (!checked.success) return firstIssue(checked.error);

  const turn = buildTurn(checked.data, draft, ts, readTags(draft.tags, context.defaultTags, context.warn));
  if (turn.attempt === 0) context.warn("attempt: counts from 1, so neither 0 nor 1 is read as a retry");
  if ((turn.input_tokens ?? 0) > LARGEST_COUNT) return tooLargeWithParts("input_tokens");
  if ((turn.cache_write_tokens ?? 0) > LARGEST_COUNT) return tooLargeWithParts("cache_write_tokens");
  return (turn.output_tokens ?? 0) > LARGEST_COUNT ? tooLargeWithParts("output_tokens") : turn;
}

function readBilling(draft: Draft, ts: number, context: ReadContext): StoredRecord | Rejection {
  const checked = SCHEMAS.billing.safeParse(draft);
  if (!checked.success) return firstIssue(checked.error);
  const problem = findBillingProblem(checked.data);
  if (problem) return new Rejection(...problem);
  const record = buildBillingRecord(checked.data, ts);
  if (record.charged !== checked.data.charged) {
    context.warn("charged: was ignored in a plan. A charge needs the request_id or turn_id of its action");
  }
  return record;
}

function tooLargeWithParts(field: Field): Rejection {
  return new Rejection(field, `is over ${LARGEST_COUNT} once its parts are added`);
}

/** A record of these types says nothing without at least one of these fields. */
const NEEDED: Partial<Record<RecordType, Field[]>> = {
  startup: ["context_window", "max_output_tokens"],
  config: ["context_window", "max_output_tokens"],
  context: ["context_window", "context_tokens"],
  marker: ["title"],
};

function readOther(draft: Draft, type: Exclude<LoggedType, "turn" | "billing">, ts: number): StoredRecord | Rejection {
  const needed = NEEDED[type];
  if (needed?.every((field) => draft[field] === undefined)) {
    return new Rejection(needed[0], `a ${type} record needs ${needed.join(" or ")}`);
  }
  const checked = SCHEMAS[type].safeParse(draft);
  if (!checked.success) return firstIssue(checked.error);

  const { id, service = DEFAULT_SERVICE, ...fields } = checked.data;
  // The prefix keeps a reading from replacing the turn whose id it shares.
  const origin = { ...fields, ts, service, id: id === undefined ? "" : `${type}:${id}` };
  if (type !== "context") return { ...origin, type };
  const input_tokens = "context_tokens" in fields ? fields.context_tokens : undefined;
  return { ...origin, type, input_tokens, context_tokens: undefined, attempt: 1, outcome: "unknown", judged: false };
}
