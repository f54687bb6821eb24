import { NON_CALL_PURPOSES, UNANSWERED_OUTCOMES, UNRATED_PURPOSES } from "@/lib/records/outcome";
import { MINUTE } from "@/lib/time/units";
import { EPOCH_MS, type Sql, sql } from "../sql";
import { ERROR_PATTERN } from "./error-pattern";
import { REQUEST_MEASURES } from "./requests";
import { asStored, max, min, type Rollup, sum } from "./rollup";
import {
  IS_BROKEN,
  IS_RECORD,
  IS_TURN,
  PLACE_KEYS,
  PRICE_KEYS,
  PRICE_MEASURES,
  REQUEST,
  SENT_TOKENS,
} from "./turn-facts";

/** One env, service, route and model, in few enough bits to stay exact in a JavaScript number. */
export const PLACE_HASH = sql`toUInt64(bitShiftRight(cityHash64(env, service, route, model), 11))`;

/** Names the turns that follow one another: a session or, without one, a user action. */
export const CHAIN = sql`if(session != '', session, request_id)`;

/** Providers round a cap down by up to this many tokens. */
export const CAP_ROUNDING = 64;

export const IS_RATED = sql`${IS_TURN} AND purpose NOT IN ${UNRATED_PURPOSES} AND outcome NOT IN ${UNANSWERED_OUTCOMES}`;
export const IS_CALL = sql`${IS_TURN} AND purpose NOT IN ${NON_CALL_PURPOSES}`;
export const IS_OFF_CAP = sql`ifNull(output_tokens NOT BETWEEN max_output_tokens - ${CAP_ROUNDING} AND max_output_tokens + 1, 1)`;
/** A revision is an arrival time in microseconds. That of a refund is higher, so refunds never count as live. */
const ARRIVAL_MS = sql`intDiv(toInt64(revision), 1000)`;
/** A turn's time without what a fast clock adds: none was made after it arrived. */
export const CONFIRMED_MS = sql`least(${EPOCH_MS}, ${ARRIVAL_MS})`;
const ARRIVED_LIVE = sql`${ARRIVAL_MS} - ${EPOCH_MS} < ${5 * MINUTE}`;

/** The size of a prompt that the server says it cut short, and then answered. */
const CLIPPED_TOKENS = sql`if(outcome != 'error', rejected_tokens, NULL)`;

export const LONGEST_KEPT = 5;

/** The few sums per place that every detector measures its faults against, and what its requests carry. */
export const TRAFFIC: Rollup = {
  name: "traffic",
  where: IS_RECORD,
  keys: { ...PLACE_KEYS, place: PLACE_HASH },
  measures: {
    turns: sum(IS_TURN),
    calls: sum(IS_CALL),
    live: sum(ARRIVED_LIVE),
    judged_turns: sum(sql`judged`),
    with_text: sum(sql`judged AND text_length IS NOT NULL`),
    uncapped: sum(sql`judged AND max_output_tokens IS NULL`),
    rated: sum(IS_RATED),
    cached_tokens: sum(sql`ifNull(cache_read_tokens, 0) * (session != '' AND input_tokens IS NOT NULL)`),
    session_tokens: sum(sql`ifNull(input_tokens, 0) * (session != '' AND cache_read_tokens IS NOT NULL)`),
    clipped: sum(sql`${CLIPPED_TOKENS} IS NOT NULL`),
    largest_clipped: max(CLIPPED_TOKENS),
    ...REQUEST_MEASURES,
    tools: sum(sql`ifNull(tools_offered, 0) * isNotNull(overhead_bytes)`),
    first_ts: min(EPOCH_MS),
    last_ts: max(EPOCH_MS),
    confirmed_ts: max(CONFIRMED_MS),
    narrowest: min(sql`context_window`),
    widest: max(sql`context_window`),
    shortest: min(sql`if(${IS_RATED}, output_tokens, NULL)`),
    longest: max(sql`if(${IS_RATED}, ifNull(output_tokens, 0), 0)`),
    // Negated, since the engine keeps the smallest. Ties at the top are the sign of a ceiling.
    longest_off_cap: {
      of: sql`[-toInt64(if(${IS_RATED} AND ${IS_OFF_CAP}, ifNull(output_tokens, 0), 0))]`,
      merge: sql`groupArraySortedArray(${LONGEST_KEPT})`,
    },
  },
};

/** Zero stands for "none" in the keys of `FAULTS`, since grouping by a nullable key is slow. */
const orZero = (column: Sql): Sql => sql`ifNull(${column}, 0)`;

/** A narrow copy of the few turns that broke, look cut, were refused or failed, with every field that reads filter on. */
export const FAULTS: Rollup = {
  name: "faults",
  where: sql`${IS_TURN} AND ((${IS_BROKEN}) OR (judged AND outcome IN ${["suspect", "filtered"]})
    OR (outcome = 'error' AND ${IS_CALL}))`,
  keys: {
    ...PLACE_KEYS,
    ...PRICE_KEYS,
    ...asStored("instance", "purpose", "billing", "outcome", "stop_reason", "attempt", "session", "user", "tags"),
    place: PLACE_HASH,
    time: EPOCH_MS,
    request: REQUEST,
    chain: CHAIN,
    user_hash: sql`if(user = '', 0, sipHash64(user))`,
    cap: orZero(sql`max_output_tokens`),
    input: orZero(SENT_TOKENS),
    bytes: orZero(sql`request_bytes`),
    output: orZero(sql`output_tokens`),
    has_output: sql`output_tokens IS NOT NULL`,
    reasoning: orZero(sql`reasoning_tokens`),
    runtime: orZero(sql`context_window`),
    overflowed: sql`rejected_tokens IS NOT NULL`,
    error_pattern: ERROR_PATTERN,
  },
  measures: { ...PRICE_MEASURES, charged: max(sql`charged`) },
};
