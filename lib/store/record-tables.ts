import { type Sql, sql } from "./sql";

/** Merges are synced too: otherwise a crash could lose a merged part after its sources were deleted. */
export const DURABLE = sql`fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1,
  auto_statistics_types = ''`;

const LABEL = sql`LowCardinality(String) CODEC(ZSTD(1))`;
const TEXT = sql`String CODEC(ZSTD(1))`;
const COUNT = sql`Nullable(UInt32) CODEC(T64, ZSTD(1))`;
/** A count that takes few values, which compress better left whole. */
const SETTING = sql`Nullable(UInt32) CODEC(ZSTD(1))`;
const AMOUNT = sql`Nullable(Float64) CODEC(ZSTD(1))`;

const REBUILD_PROJECTIONS = sql`deduplicate_merge_projection_mode = 'rebuild',
  lightweight_mutation_projection_mode = 'rebuild'`;

const ORIGIN = sql`
  ts DateTime64(3, 'UTC') CODEC(Delta, ZSTD(1)), service ${LABEL}, id ${TEXT}, revision UInt64 CODEC(ZSTD(1)),
  type ${LABEL}, env ${LABEL}, instance ${LABEL}, route ${LABEL}, version ${LABEL}, provider ${LABEL}, model ${LABEL},
  session ${TEXT}`;

/**
 * While turns stream in, merges wait for many parts, which rewrites each row fewer times. A day that has had no write
 * for ten minutes is merged into one part, on which `FINAL` costs nothing.
 */
export const CREATE_TURNS: Sql = sql`CREATE TABLE IF NOT EXISTS turns (
    ${ORIGIN},
    user ${TEXT}, trace_id ${TEXT}, request_id ${TEXT}, attempt UInt32 CODEC(ZSTD(1)),
    purpose ${LABEL}, billing ${LABEL}, stop_reason ${LABEL}, error ${TEXT},
    input_tokens ${COUNT}, output_tokens ${COUNT}, cache_read_tokens ${COUNT}, cache_write_tokens ${COUNT},
    reasoning_tokens ${COUNT}, max_output_tokens ${SETTING}, text_length ${COUNT}, tool_calls ${COUNT},
    context_window ${SETTING}, declared_window ${SETTING}, request_bytes ${COUNT}, overhead_bytes ${SETTING},
    tools_offered ${SETTING}, duration_ms ${COUNT}, cost_usd ${AMOUNT}, charged ${AMOUNT},
    tags Map(LowCardinality(String), LowCardinality(String)) CODEC(ZSTD(1)),
    rejected_tokens ${COUNT}, outcome ${LABEL}, judged Bool CODEC(ZSTD(1)), pieces ${TEXT},
    INDEX sessions session TYPE bloom_filter(0.001) GRANULARITY 1,
    INDEX users user TYPE bloom_filter(0.001) GRANULARITY 1,
    PROJECTION minutes (
      SELECT toStartOfMinute(ts), provider, model, count(), sum(intHash64(revision))
      GROUP BY toStartOfMinute(ts), provider, model))
  ENGINE = ReplacingMergeTree(revision) PARTITION BY toDate(ts) ORDER BY (ts, service, id) PRIMARY KEY ts
  SETTINGS ${DURABLE}, min_bytes_for_wide_part = 33554432, merge_selector_base = 15,
    min_age_to_force_merge_seconds = 600, min_age_to_force_merge_on_partition_only = 1,
    cleanup_delay_period = 2, cleanup_delay_period_random_add = 0, max_cleanup_delay_period = 30, ${REBUILD_PROJECTIONS}`;

export const CREATE_EVENTS: Sql = sql`CREATE TABLE IF NOT EXISTS events (
    ${ORIGIN},
    context_window ${SETTING}, max_output_tokens ${SETTING}, compact_at ${SETTING},
    tokens_before ${COUNT}, tokens_after ${COUNT}, title ${TEXT},
    PROJECTION declared (
      SELECT type, service, env, route, model, context_window, min(ts)
      GROUP BY type, service, env, route, model, context_window))
  ENGINE = ReplacingMergeTree(revision) PARTITION BY toYYYYMM(ts) ORDER BY (type, service, ts, id)
  SETTINGS ${DURABLE}, ${REBUILD_PROJECTIONS}`;
