import { columnList, RECORD_COLUMNS } from "./record-columns";
import { type Sql, sql } from "./sql";

/** Merges are synced too: otherwise a crash could lose a merged part after its sources were deleted. */
export const DURABLE = sql`fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1,
  auto_statistics_types = ''`;

const REBUILD_PROJECTIONS = sql`deduplicate_merge_projection_mode = 'rebuild',
  lightweight_mutation_projection_mode = 'rebuild'`;

/**
 * While turns stream in, merges wait for many parts, which rewrites each row fewer times. A day that has had no write
 * for ten minutes is merged into one part, on which `FINAL` costs nothing.
 */
export const CREATE_TURNS: Sql = sql`CREATE TABLE IF NOT EXISTS turns (
    ${columnList(RECORD_COLUMNS.turns)},
    INDEX sessions session TYPE bloom_filter(0.001) GRANULARITY 1,
    INDEX users user TYPE bloom_filter(0.001) GRANULARITY 1,
    PROJECTION minutes (
      SELECT toStartOfMinute(ts), provider, model, count(), sum(intHash64(revision))
      GROUP BY toStartOfMinute(ts), provider, model))
  ENGINE = ReplacingMergeTree(revision) PARTITION BY toDate(ts) ORDER BY (ts, service, id) PRIMARY KEY ts
  SETTINGS ${DURABLE}, min_bytes_for_wide_part = 33554432, merge_selector_base = 15,
    min_age_to_force_merge_seconds = 600, min_age_to_force_merge_on_partition_only = 1,
    cleanup_delay_period = 2, cleanup_delay_period_random_add = 0, max_cleanup_delay_period = 30, ${REBUILD_PROJECTIONS}`;

/** Lets a refund find its action in all of history. */
export const INDEX_REQUESTS: Sql = sql`ALTER TABLE turns
  ADD INDEX IF NOT EXISTS requests request_id TYPE bloom_filter(0.005) GRANULARITY 1`;

/** The engine adds that index to older parts in the background, and searches them without it meanwhile. */
export const INDEX_OLDER_REQUESTS: Sql = sql`ALTER TABLE turns MATERIALIZE INDEX requests`;

export const CREATE_EVENTS: Sql = sql`CREATE TABLE IF NOT EXISTS events (
    ${columnList(RECORD_COLUMNS.events)},
    PROJECTION declared (
      SELECT type, service, env, route, model, context_window, min(ts)
      GROUP BY type, service, env, route, model, context_window))
  ENGINE = ReplacingMergeTree(revision) PARTITION BY toYYYYMM(ts) ORDER BY (type, service, ts, id)
  SETTINGS ${DURABLE}, ${REBUILD_PROJECTIONS}`;

export const CREATE_DAILY_TOTALS: Sql = sql`CREATE TABLE IF NOT EXISTS daily_totals (
    ${columnList(RECORD_COLUMNS.daily_totals)})
  ENGINE = ReplacingMergeTree(revision) PARTITION BY toYYYYMM(ts) ORDER BY (ts, provider, model, service, env, id)
  SETTINGS ${DURABLE}`;

/**
 * Copies of an incident's broken turns, with the cost and fate that they had then. Each `list` is written once.
 * This and the next are the only places where a postmortem keeps user ids.
 */
export const CREATE_FROZEN_TURNS: Sql = sql`CREATE TABLE IF NOT EXISTS frozen_turns (
    ${columnList(RECORD_COLUMNS.frozen_turns)})
  ENGINE = MergeTree PARTITION BY list ORDER BY (ts, service, id)
  SETTINGS ${DURABLE}`;

/** The actions that were owed when each `list` was written. */
export const CREATE_FROZEN_REFUNDS: Sql = sql`CREATE TABLE IF NOT EXISTS frozen_refunds (
    ${columnList(RECORD_COLUMNS.frozen_refunds)})
  ENGINE = MergeTree PARTITION BY list ORDER BY (ts, service, id)
  SETTINGS ${DURABLE}`;
