import type { JsonObject } from "@/lib/records/types";
import { countOf, objectOf, textOf } from "../json";
import { countsIn } from "../usage";
import { deriveId } from "./counts";

// Codex writes a call's usage twice: as a `token_usage_record` and then as a `token_count`. Older releases and the
// replays in sub-agents have only the count, and a compaction has only the record. Counts are also repeated, and
// replayed in forks with new times. So a call is known by its usage and the running totals of its count, and a record
// works out what those will be.

/** Input, cached input, output and their total. */
type Totals = (number | null)[];

interface UsageRecord {
  response?: string;
  usage: string;
  /** Absent where the lines before the record were not seen. */
  id?: string;
}

/** What is known of a rollout's calls at the line that was read last. */
export interface Calls {
  time?: number;
  /** `id` is absent for a count that is no call's. `recorded` says that a record of the same call was seen. */
  count?: { totals: Totals; usage: string; id?: string; recorded: boolean };
  record?: UsageRecord & { counted: boolean };
  /** The totals of the last count, with the records since. */
  expected?: Totals;
  /** The records' own running total, which includes compactions. */
  threadTokens?: number;
  /** The latest records whose id no count has confirmed. They keep it when they come again. */
  remembered?: UsageRecord[];
}

/** `id` is absent where the line adds no call. */
export interface Identified {
  id?: string;
  calls: Calls;
}

const MOST_REMEMBERED = 20;

function totalsIn(usage: unknown): Totals {
  const { input, cacheRead, output, total } = countsIn(usage);
  return [input, cacheRead, output, total].map((count) => countOf(count) ?? null);
}

/** Codex marks a full or a compacted window with usage that has only a total. */
function isCall([input, , output]: Totals): boolean {
  return Boolean(input || output);
}

/** Only a first call, which has no history to tell it from another session's, needs its session. */
function callId(usage: string, totals: Totals, session: string): string {
  const history = JSON.stringify(totals);
  return deriveId("codex", usage + (usage === history ? session : history));
}

export function identifyCount(info: JsonObject, time: number, session: string, calls: Calls): Identified {
  const { count, record, remembered } = calls;
  const own = totalsIn(info.last_token_usage);
  const usage = JSON.stringify(own);
  const totals = totalsIn(info.total_token_usage);
  const next = { ...calls, time, expected: totals };
  if (!isCall(own)) return { calls: { ...next, count: { totals, usage, recorded: true } } };
  if (count?.usage === usage && String(count.totals) === String(totals)) return { id: count.id, calls: next };

  const recorded = record?.usage === usage && !record.counted && time >= (calls.time ?? 0);
  const ownId = callId(usage, totals, session);
  const id = (recorded && record.id) || ownId;
  next.count = { totals, usage, id, recorded };
  if (recorded) {
    next.record = { ...record, id, counted: true };
    next.remembered = remembered?.filter((each) => each.id !== ownId);
  }
  return { id, calls: next };
}

export function identifyRecord(payload: JsonObject, time: number, session: string, calls: Calls): Identified {
  const { count, remembered = [] } = calls;
  const own = totalsIn(payload.usage);
  if (!isCall(own)) return { calls };
  const usage = JSON.stringify(own);
  const response = textOf(payload.response_id);
  if (response !== undefined && response === calls.record?.response) return { id: calls.record.id, calls };
  const thread = totalsIn(payload.thread_token_usage);
  const threadTokens = thread[3] ?? undefined;
  const settle = (id: string | undefined, more: Calls = {}, counted = false): Identified => ({
    id,
    calls: { ...calls, time, threadTokens, record: { response, usage, id, counted }, ...more },
  });

  const before = calls.expected;
  const expected =
    before?.map((sum, at) => (sum === null ? null : sum + (own[at] ?? 0))) ?? (isCall(thread) ? thread : own);
  const known = response && remembered.find((each) => each.response === response)?.id;
  if (known) return settle(known, { expected });
  // After a gap or a step back the totals are not known, and the call is left to its count.
  const gap = (threadTokens ?? Number.NaN) - (calls.threadTokens ?? Number.NaN) - (own[3] ?? 0);
  const pause = time - (calls.time ?? 0);
  if (gap > 0 || pause < 0 || (gap < 0 && pause === 0)) return settle(undefined);
  if (count?.usage === usage && !count.recorded)
    return settle(undefined, { count: { ...count, recorded: true } }, true);
  const id = callId(usage, expected, session);
  return settle(id, { expected, remembered: [...remembered, { response, usage, id }].slice(-MOST_REMEMBERED) });
}

/** The call that a `compacted` line names. The line has a copy of its record, in case that could not be placed. */
export function identifyCompaction(payload: JsonObject, calls: Calls): Identified & { usage?: unknown } {
  const response = textOf(payload.compaction_response_id);
  const copy = objectOf(payload.latest_token_usage_record);
  const usage = copy.response_id === response ? copy.usage : undefined;
  const { record, remembered = [] } = calls;
  const seen = [...remembered, record].find((each) => each !== undefined && each.response === response);
  if (seen?.id !== undefined) return { id: seen.id, usage, calls };
  if (seen === undefined || usage === undefined || record?.counted) return { calls };
  const id = deriveId("codex", response ?? "");
  return { id, usage, calls: { ...calls, remembered: [...remembered, { ...seen, id }].slice(-MOST_REMEMBERED) } };
}
