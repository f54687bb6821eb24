import { EPOCH_MS, sql } from "../sql";
import { max, min, type Rollup, sum } from "./rollup";
import { PLACE_HASH } from "./symptoms";
import { IS_TURN, PLACE_KEYS, PROMPT_TOKENS } from "./turn-facts";

/** A server that cuts a prompt to its context length may count a few special tokens more or fewer. */
export const LENGTH_SLACK = 2;

const TOKENS = sql`ifNull(${PROMPT_TOKENS}, 0)`;
const IS_SIZED = sql`(${TOKENS} > 0 AND ifNull(request_bytes, 0) > 0)`;
const RAISED = sql`(${TOKENS} + ${LENGTH_SLACK})`;

/** It is next to what people set a context length to: 512, or a multiple of 1,000 or 1,024. */
const IS_ROUND = sql`${RAISED} >= 512 AND least(${RAISED} - 512, ${RAISED} % 1000, ${RAISED} % 1024) <= ${2 * LENGTH_SLACK}`;

const WROTE_ONLY = sql`ifNull(cache_write_tokens > 0 AND cache_read_tokens = 0, 0)`;

/** What prompts weigh in tokens and bytes, with those of each round size apart, and what the cache did with them. */
export const PROMPTS: Rollup = {
  name: "prompts",
  where: sql`${IS_TURN} AND (${IS_SIZED} OR cache_write_tokens > 0 OR cache_read_tokens > 0)`,
  keys: { ...PLACE_KEYS, place: PLACE_HASH, round_size: sql`toUInt32(if(${IS_SIZED} AND ${IS_ROUND}, ${TOKENS}, 0))` },
  measures: {
    sized: sum(IS_SIZED),
    tokens: sum(sql`${TOKENS} * ${IS_SIZED}`),
    bytes: sum(sql`ifNull(request_bytes, 0) * ${IS_SIZED}`),
    least_bytes: min(sql`request_bytes`),
    most_bytes: max(sql`request_bytes`),
    first_ts: min(EPOCH_MS),
    last_ts: max(EPOCH_MS),
    written: sum(sql`ifNull(cache_write_tokens, 0)`),
    read: sum(sql`ifNull(cache_read_tokens, 0)`),
    write_only_turns: sum(WROTE_ONLY),
    sessionless_writes: sum(sql`${WROTE_ONLY} AND session = ''`),
  },
};
