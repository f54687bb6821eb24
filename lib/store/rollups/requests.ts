import { HOUR } from "@/lib/time/units";
import { EPOCH_MS, sql } from "../sql";
import { max, min, type Rollup, sum } from "./rollup";
import { IS_TURN, PLACE_KEYS } from "./turn-facts";

/** The two sides of the fixed overhead's share of a request. Both are 0 unless a turn reports both sizes. */
export const SPLIT_OVERHEAD = sql`least(ifNull(overhead_bytes, 0), ifNull(request_bytes, 0))`;
export const SPLIT_BYTES = sql`ifNull(request_bytes, 0) * isNotNull(overhead_bytes)`;

/** What requests carry. Each mean is taken only over the turns that report the field. */
export const REQUESTS: Rollup = {
  name: "requests",
  where: IS_TURN,
  finest: HOUR,
  keys: PLACE_KEYS,
  measures: {
    turns: sum(sql`1`),
    first_ts: min(EPOCH_MS),
    last_ts: max(EPOCH_MS),
    with_request_id: sum(sql`request_id != ''`),
    with_overhead: sum(sql`isNotNull(overhead_bytes)`),
    overhead_sum: sum(sql`ifNull(overhead_bytes, 0)`),
    with_bytes: sum(sql`isNotNull(request_bytes)`),
    bytes_sum: sum(sql`ifNull(request_bytes, 0)`),
    with_tools: sum(sql`isNotNull(tools_offered)`),
    tools_sum: sum(sql`ifNull(tools_offered, 0)`),
    split_overhead: sum(SPLIT_OVERHEAD),
    split_bytes: sum(SPLIT_BYTES),
  },
};
