import { SIZE_STEPS, TIME_OF_DAY_STEPS, TIME_OF_DAY_WORDS } from "@/lib/pricing/catalogue";
import { BROKEN_OUTCOMES, CUT_OUTCOMES, UNANSWERED_OUTCOMES } from "@/lib/records/outcome";
import { REMAINDER } from "@/lib/records/spans/agent-totals";
import { MERGED } from "@/lib/records/spans/merge";
import { DAY } from "@/lib/time/units";
import { EPOCH_MS, type Sql, sql } from "../sql";
import { asStored, type Measure, max, min, sum } from "./rollup";

/** The `turns` table also holds context readings, which only the window audit counts. */
export const IS_TURN = sql`type = 'turn'`;
/** A row that was merged into another is kept, blank, only to stop its old copy from coming back. */
export const IS_RECORD = sql`type != ${MERGED}`;
export const IS_CUT = sql`judged AND outcome IN ${CUT_OUTCOMES}`;
export const IS_BROKEN = sql`judged AND outcome IN ${BROKEN_OUTCOMES}`;
export const IS_RETRY = sql`attempt > 1`;

export const NAMED_REQUEST = sql`sipHash64(service, request_id)`;

/** What the turns of an action share, as may those of several. A turn with no `request_id` has one of its own. */
export const REQUEST = sql`if(request_id = '', sipHash64(service, id, ts), ${NAMED_REQUEST})`;

export const PLACE_KEYS = asStored("env", "service", "route", "version", "provider", "model");

/** It sums what many calls used, so its counts are those of no one prompt. */
export const IS_REMAINDER = sql`purpose = ${REMAINDER}`;

/** How full the window was: the largest single prompt, since `input_tokens` may sum several passes. */
export const PROMPT_TOKENS = sql`if(${IS_REMAINDER}, NULL, coalesce(context_tokens, input_tokens))`;

/** The same, where a refused request may give its size only in the error. */
export const SENT_TOKENS = sql`coalesce(nullIf(${PROMPT_TOKENS}, 0), rejected_tokens)`;

/** What a turn's cost rests on, from the most known to the least. */
export const BASIS = { reported: 0, rejected: 1, bothCounts: 2, inputOnly: 3, outputOnly: 4, noCounts: 5 } as const;

/** No model ran, so there was nothing to charge for. */
const WAS_REJECTED = sql`outcome = 'error' AND (rejected OR rejected_tokens IS NOT NULL) AND ifNull(output_tokens, 0) = 0`;

/** As with the cache, a part of the input or output is charged only if that whole was sent. */
const EXTRAS = sql`mapFilter((name, _) -> NOT endsWith(name, '_tokens')
  OR isNotNull(if(startsWith(name, 'output_'), output_tokens, input_tokens)), extra_usage)`;

/** With the model and the day, these settle which rates apply, whatever prices are added later. */
export const RATE_KEYS = {
  tier: sql`service_tier`,
  size: sql`toUInt32(roundDown(coalesce(context_tokens, ${PROMPT_TOKENS}, 0), ${SIZE_STEPS}))`,
  time_of_day: sql`toUInt32(if(multiSearchAnyCaseInsensitive(model, ${TIME_OF_DAY_WORDS}),
    roundDown(${EPOCH_MS} % ${DAY}, ${TIME_OF_DAY_STEPS}), 0))`,
};

/** Turns that agree in these are all priced in full, all in part, or all unpriced. */
export const PRICE_KEYS = {
  ...RATE_KEYS,
  basis: sql`toUInt8(multiIf(cost_usd IS NOT NULL, ${BASIS.reported}, ${WAS_REJECTED}, ${BASIS.rejected},
    ${BASIS.bothCounts} + isNull(output_tokens) + 2 * isNull(input_tokens)))`,
  has_hour_writes: sql`ifNull(cache_write_1h_tokens, 0) > 0`,
  extra_names: sql`CAST(mapKeys(${EXTRAS}), 'Array(String)')`,
};

const partOf = (part: Sql, whole: Sql): Measure => sum(sql`ifNull(${part}, 0) * isNotNull(${whole})`);

export const PRICE_MEASURES = {
  turns: sum(sql`1`),
  reported_usd: sum(sql`ifNull(cost_usd, 0)`),
  input_sum: sum(sql`ifNull(input_tokens, 0)`),
  output_sum: sum(sql`ifNull(output_tokens, 0)`),
  cache_read_sum: partOf(sql`cache_read_tokens`, sql`input_tokens`),
  cache_write_sum: partOf(sql`cache_write_tokens`, sql`input_tokens`),
  hour_write_sum: partOf(sql`cache_write_1h_tokens`, sql`input_tokens`),
  reasoning_sum: partOf(sql`reasoning_tokens`, sql`output_tokens`),
  /** In the order of `extra_names`. */
  extra_sums: { of: sql`mapValues(${EXTRAS})`, merge: sql`sumForEach` },
};

/** What the upstream has shown it takes and refuses. */
export const PROOF_MEASURES = {
  largest_accepted: max(sql`if(${IS_TURN} AND outcome NOT IN ${UNANSWERED_OUTCOMES}, ${PROMPT_TOKENS}, NULL)`),
  smallest_rejected: min(sql`rejected_tokens`),
};
