import { HOUR } from "@/lib/time/units";
import { EPOCH_MS, sql } from "../sql";
import { asStored, max, min, type Rollup, sum } from "./rollup";
import { IS_BROKEN, IS_RETRY, IS_TURN, PLACE_KEYS, PRICE_KEYS, PRICE_MEASURES } from "./turn-facts";

/** Each session's turns, split only as far as filtering by place and pricing need. */
export const SESSIONS: Rollup = {
  name: "sessions",
  where: sql`${IS_TURN} AND session != ''`,
  finest: HOUR,
  keys: { ...PLACE_KEYS, ...PRICE_KEYS, ...asStored("session") },
  measures: {
    judged_turns: sum(sql`judged`),
    broken: sum(IS_BROKEN),
    retries: sum(IS_RETRY),
    ...PRICE_MEASURES,
    first_ts: min(EPOCH_MS),
    last_ts: max(EPOCH_MS),
  },
};
