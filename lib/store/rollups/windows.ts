import { EPOCH_MS, sql } from "../sql";
import { NO_LIMIT } from "./definitions";
import { asStored, max, min, type Rollup, sum } from "./rollup";
import { CONFIRMED_MS } from "./symptoms";
import { IS_CUT, IS_RECORD, PLACE_KEYS, PROMPT_TOKENS, PROOF_MEASURES } from "./turn-facts";

/** Runtime windows, not mismatches: the startups to compare them with may arrive later. */
const KEYS = {
  ...PLACE_KEYS,
  runtime: sql`ifNull(toInt32(context_window), ${NO_LIMIT})`,
  own_declared: sql`ifNull(toInt32(declared_window), ${NO_LIMIT})`,
};

const WINDOW_MEASURES = {
  turns: sum(sql`1`),
  ...PROOF_MEASURES,
  first_ts: min(EPOCH_MS),
  last_ts: max(EPOCH_MS),
  confirmed_ts: max(CONFIRMED_MS),
  peak_context: max(PROMPT_TOKENS),
  cut: sum(IS_CUT),
  longest_output: max(sql`output_tokens`),
  uncapped: sum(sql`judged AND max_output_tokens IS NULL`),
  capped: sum(sql`judged AND max_output_tokens IS NOT NULL`),
  lowest_cap: min(sql`if(judged, max_output_tokens, NULL)`),
  highest_cap: max(sql`if(judged, max_output_tokens, NULL)`),
};

const INSTANCE = sql`CAST(instance, 'String')`;

/** The whole fleet at once, which is all that a healthy one needs. */
export const WINDOWS: Rollup = {
  name: "windows",
  where: IS_RECORD,
  keys: KEYS,
  measures: {
    ...WINDOW_MEASURES,
    instances: { of: sql`[${INSTANCE}]`, merge: sql`groupUniqArrayArray` },
    last_instance: max(sql`(${EPOCH_MS}, ${INSTANCE})`),
  },
};

export const INSTANCE_WINDOWS: Rollup = {
  name: "instance_windows",
  where: IS_RECORD,
  keys: { ...KEYS, ...asStored("instance") },
  measures: WINDOW_MEASURES,
};
