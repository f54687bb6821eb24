import { type Outcome, UNANSWERED_OUTCOMES } from "@/lib/records/outcome";
import { HOUR } from "@/lib/time/units";
import { EPOCH_MS, type Sql, sql } from "../sql";
import { asStored, max, min, type Rollup, sum } from "./rollup";
import { PLACE_HASH } from "./symptoms";
import { IS_RETRY, IS_TURN, PROMPT_TOKENS } from "./turn-facts";

/** Names a session or user action within its service, in few enough bits to stay exact in a JavaScript number. */
export function chainHash(name: Sql): Sql {
  return sql`toUInt64(bitShiftRight(cityHash64(service, ${name}), 11))`;
}

/** After these the user is no longer waiting. A turn with no known outcome may well have been the reply. */
export const FINAL_OUTCOMES: readonly Outcome[] = ["complete", "unknown", "suspect", "filtered", "aborted"];

/** Two figures in one number, so that the least or greatest of the first brings its second along. */
export const PERCENT_SLOTS = 128;
export const BYTE_SLOTS = 2 ** 31;

const WINDOW_PERCENT = sql`ifNull(ceil(100 * ${PROMPT_TOKENS} / nullIf(coalesce(context_window, declared_window), 0)), 0)`;

/**
 * Enough of each session to tell which few are worth reading turn by turn. On one server nothing but the place splits a
 * session, so a day's row for it can be judged with no grouping.
 */
export const SESSION_SIGNS: Rollup = {
  name: "session_signs",
  where: sql`${IS_TURN} AND session != ''`,
  finest: HOUR,
  keys: { ...asStored("env", "service", "route", "model"), place: PLACE_HASH, chain: chainHash(sql`session`) },
  measures: {
    turns: sum(sql`1`),
    /** The turns that took the work further: neither failures nor retries. */
    steps: sum(sql`outcome NOT IN ${UNANSWERED_OUTCOMES} AND NOT ${IS_RETRY}`),
    tool_turns: sum(sql`outcome = 'tool_call'`),
    replies: sum(sql`outcome IN ${FINAL_OUTCOMES}`),
    tokens: sum(sql`toUInt64(ifNull(input_tokens, 0)) + ifNull(output_tokens, 0)`),
    reported_usd: sum(sql`ifNull(cost_usd, 0)`),
    has_actions: max(sql`request_id != ''`),
    /** The first turn's time, and the share of the window that it took. */
    opening: min(sql`${EPOCH_MS} * ${PERCENT_SLOTS} + toInt64(least(${WINDOW_PERCENT}, 100))`),
    last_ts: max(EPOCH_MS),
    least_bytes: min(sql`ifNull(request_bytes, ${BYTE_SLOTS})`),
    most_bytes: max(sql`ifNull(request_bytes, 0)`),
    /** The largest prompt, and the smallest request that had it. */
    fullest: max(sql`ifNull(toInt64(${PROMPT_TOKENS} + 1) * ${BYTE_SLOTS} - 1 - request_bytes, 0)`),
  },
};
