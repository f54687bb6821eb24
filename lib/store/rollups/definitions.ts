import { DAY, HOUR } from "@/lib/time/units";
import { EPOCH_MS, joined, sql } from "../sql";
import { asStored, max, type Rollup, sum } from "./rollup";
import { IS_CUT, IS_RETRY, IS_TURN, PLACE_KEYS, PRICE_KEYS, PRICE_MEASURES, PROOF_MEASURES } from "./turn-facts";

/** Stands for an absent cap or window in a key, since grouping by a nullable one is slow. */
export const NO_LIMIT = -1;

const TURNS = { turns: sum(sql`1`) };
const WITH_TOKENS = {
  with_input_tokens: sum(sql`isNotNull(input_tokens)`),
  with_output_tokens: sum(sql`isNotNull(output_tokens)`),
};
export const OUTCOME_KEYS = { ...PLACE_KEYS, ...asStored("purpose", "billing", "outcome", "stop_reason") };

/** Outcomes, cost, and which fields arrive. */
export const TOTALS: Rollup = {
  name: "totals",
  where: IS_TURN,
  keys: {
    ...OUTCOME_KEYS,
    ...PRICE_KEYS,
    judged: sql`judged`,
    retry: IS_RETRY,
    runtime: sql`ifNull(context_window, 0)`,
    uncapped: sql`max_output_tokens IS NULL`,
  },
  measures: {
    ...PRICE_MEASURES,
    ...PROOF_MEASURES,
    last_ts: max(EPOCH_MS),
    with_text_length: sum(sql`isNotNull(text_length)`),
    with_context_window: sum(sql`isNotNull(context_window)`),
    ...WITH_TOKENS,
    with_max_output_tokens: sum(sql`isNotNull(max_output_tokens)`),
    with_request_id: sum(sql`request_id != ''`),
    tag_names: { of: sql`CAST(tags.keys, 'Array(String)')`, merge: sql`groupUniqArrayArray(64)` },
  },
};

/** The columns of `TOTALS` that cost needs. Without routes, versions and outcomes it has about a tenth of the rows. */
export const SPEND: Rollup = {
  name: "spend",
  where: IS_TURN,
  keys: { ...asStored("env", "service", "provider", "model", "billing"), retry: IS_RETRY, ...PRICE_KEYS },
  measures: { ...PRICE_MEASURES, ...WITH_TOKENS },
};

/** The free part of `SPEND`, for each user. */
export const FREE_USERS: Rollup = {
  name: "free_users",
  finest: DAY,
  where: sql`${IS_TURN} AND billing = 'free'`,
  keys: { ...SPEND.keys, ...asStored("user") },
  measures: SPEND.measures,
};

export const LAST_LENGTH_BIN = 1_000_000;

/** Bins of output tokens widen with length. Each width divides the next, so they regroup into even bars. */
export const LENGTH_BINS = [
  { below: 500, width: 10 },
  { below: 2500, width: 50 },
  { below: 10_000, width: 250 },
  { below: LAST_LENGTH_BIN, width: 2000 },
] as const;

// A bin includes its upper end, so that the replies cut at a round cap fall in the bar that ends there.
const BEFORE_LAST = sql`greatest(assumeNotNull(output_tokens) - 1, 0)`;
const BIN_WIDTH = sql`multiIf(${joined(LENGTH_BINS.map(({ below, width }) => sql`${BEFORE_LAST} < ${below}, ${width}`))}, 1)`;

/** The histogram of output tokens. */
export const LENGTHS: Rollup = {
  name: "lengths",
  finest: HOUR,
  where: sql`${IS_TURN} AND judged AND output_tokens IS NOT NULL`,
  keys: {
    ...PLACE_KEYS,
    cap: sql`ifNull(toInt32(max_output_tokens), ${NO_LIMIT})`,
    bin: sql`toUInt32(least(${BEFORE_LAST} - ${BEFORE_LAST} % ${BIN_WIDTH}, ${LAST_LENGTH_BIN}))`,
  },
  measures: {
    ...TURNS,
    cut: sum(IS_CUT),
    longest: max(sql`assumeNotNull(output_tokens)`),
    // Reasoning's share is taken only over turns that report it.
    reasoning: sum(sql`ifNull(reasoning_tokens, 0)`),
    reasoned_output: sum(sql`assumeNotNull(output_tokens) * isNotNull(reasoning_tokens)`),
    cut_reasoning: sum(sql`ifNull(reasoning_tokens, 0) * (${IS_CUT})`),
    cut_reasoned_output: sum(sql`assumeNotNull(output_tokens) * (isNotNull(reasoning_tokens) AND ${IS_CUT})`),
  },
};
