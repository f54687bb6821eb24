import { EPOCH_MS, type Sql, sql } from "../sql";
import { type Measure, max, min, sum } from "./rollup";
import { IS_TURN } from "./turn-facts";

/** The two sides of the fixed overhead's share of a request. Both are 0 unless a turn reports both sizes. */
export const SPLIT_OVERHEAD = sql`least(ifNull(overhead_bytes, 0), ifNull(request_bytes, 0))`;
export const SPLIT_BYTES = sql`ifNull(request_bytes, 0) * isNotNull(overhead_bytes)`;

const inTurns = (value: Sql): Measure => sum(sql`if(${IS_TURN}, ${value}, 0)`);

/** What requests carry, as part of `TRAFFIC`. Each mean is taken only over the turns that report the field. */
export const REQUEST_MEASURES = {
  first_turn_ts: min(sql`if(${IS_TURN}, ${EPOCH_MS}, NULL)`),
  last_turn_ts: max(sql`if(${IS_TURN}, ${EPOCH_MS}, NULL)`),
  with_request_id: inTurns(sql`request_id != ''`),
  with_overhead: inTurns(sql`isNotNull(overhead_bytes)`),
  overhead: inTurns(sql`ifNull(overhead_bytes, 0)`),
  with_bytes: inTurns(sql`isNotNull(request_bytes)`),
  bytes_sum: inTurns(sql`ifNull(request_bytes, 0)`),
  with_tools: inTurns(sql`isNotNull(tools_offered)`),
  tools_sum: inTurns(sql`ifNull(tools_offered, 0)`),
  split_overhead: inTurns(SPLIT_OVERHEAD),
  split_bytes: inTurns(SPLIT_BYTES),
};
