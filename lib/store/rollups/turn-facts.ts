import { SIZE_STEPS, TIME_OF_DAY_STEPS, TIME_OF_DAY_WORDS } from "@/lib/pricing/catalogue";
import { BROKEN_OUTCOMES, CUT_OUTCOMES, UNANSWERED_OUTCOMES } from "@/lib/records/outcome";
import { DAY } from "@/lib/time/units";
import { EPOCH_MS, sql } from "../sql";
import { asStored, max, min, sum } from "./rollup";

/** The `turns` table also holds context readings, which only the window audit counts. */
export const IS_TURN = sql`type = 'turn'`;
export const IS_CUT = sql`judged AND outcome IN ${CUT_OUTCOMES}`;
export const IS_BROKEN = sql`judged AND outcome IN ${BROKEN_OUTCOMES}`;
export const IS_RETRY = sql`attempt > 1`;

/** One user action. A turn with no `request_id` is an action of its own. */
export const REQUEST = sql`if(request_id = '', sipHash64(service, id, ts), sipHash64(service, request_id))`;

export const PLACE_KEYS = asStored("env", "service", "route", "version", "provider", "model");

/** What a turn's cost rests on. */
export const BASIS = { reported: 0, bothCounts: 1, oneCount: 2, noCounts: 3 } as const;

/** With the model and the day, these settle which rates apply, whatever prices are added later. */
export const PRICE_KEYS = {
  basis: sql`if(cost_usd IS NULL, ${BASIS.bothCounts} + isNull(input_tokens) + isNull(output_tokens), ${BASIS.reported})`,
  size: sql`toUInt32(roundDown(ifNull(input_tokens, 0), ${SIZE_STEPS}))`,
  time_of_day: sql`toUInt32(if(multiSearchAnyCaseInsensitive(model, ${TIME_OF_DAY_WORDS}),
    roundDown(${EPOCH_MS} % ${DAY}, ${TIME_OF_DAY_STEPS}), 0))`,
};

export const PRICE_MEASURES = {
  reported_usd: sum(sql`ifNull(cost_usd, 0)`),
  input_sum: sum(sql`ifNull(input_tokens, 0)`),
  output_sum: sum(sql`ifNull(output_tokens, 0)`),
  cache_read_sum: sum(sql`ifNull(cache_read_tokens, 0) * isNotNull(input_tokens)`),
  cache_write_sum: sum(sql`ifNull(cache_write_tokens, 0) * isNotNull(input_tokens)`),
};

/** What the upstream has shown it takes and refuses. */
export const PROOF_MEASURES = {
  largest_accepted: max(sql`if(${IS_TURN} AND outcome NOT IN ${UNANSWERED_OUTCOMES}, input_tokens, NULL)`),
  smallest_rejected: min(sql`rejected_tokens`),
};
