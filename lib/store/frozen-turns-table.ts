import { DURABLE } from "./record-tables";
import { type Sql, sql } from "./sql";

const LABEL = sql`LowCardinality(String)`;
const COUNT = sql`Nullable(UInt32)`;

/**
 * Copies of an incident's broken turns, with the cost and fate that they had then. Each `list` is written once.
 * It is the only place where a postmortem keeps user ids.
 */
export const CREATE_FROZEN_TURNS: Sql = sql`CREATE TABLE IF NOT EXISTS frozen_turns (
    list ${LABEL}, ts DateTime64(3, 'UTC') CODEC(Delta, LZ4), id String, type ${LABEL}, env ${LABEL}, service ${LABEL},
    instance ${LABEL}, route ${LABEL}, version ${LABEL}, provider ${LABEL}, model ${LABEL},
    session String, user String, trace_id String, request_id String, attempt UInt32,
    purpose ${LABEL}, billing ${LABEL}, outcome ${LABEL}, judged Bool, stop_reason ${LABEL}, error String,
    input_tokens ${COUNT}, cache_read_tokens ${COUNT}, cache_write_tokens ${COUNT}, output_tokens ${COUNT},
    reasoning_tokens ${COUNT}, max_output_tokens ${COUNT}, text_length ${COUNT}, tool_calls ${COUNT},
    context_window ${COUNT}, declared_window ${COUNT}, request_bytes ${COUNT}, overhead_bytes ${COUNT},
    tools_offered ${COUNT}, duration_ms ${COUNT}, charged Nullable(Float64),
    tags Map(LowCardinality(String), LowCardinality(String)),
    cost_usd Nullable(Float64), cost_source Nullable(String), fate ${LABEL}, request UInt64)
  ENGINE = MergeTree PARTITION BY list ORDER BY (ts, service, id)
  SETTINGS ${DURABLE}`;
