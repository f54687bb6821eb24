import type { DayCounts } from "./day-counts";
import type { Lane } from "./lanes";
import type { Sql } from "./sql";

export interface Answer<Row> {
  data: Row[];
  /** Present for a query `WITH TOTALS`. */
  totals?: Row;
}

/** All that Turnlog asks of ClickHouse. */
export interface Engine {
  /** Like every statement, it runs in the lane of `currentScope`, unless it names one. */
  query<Row>(statement: Sql, lane?: Lane): Promise<Answer<Row>>;
  /** Runs a statement that answers nothing. */
  run(statement: Sql): Promise<void>;
  /** The whole answer as one Parquet file. */
  parquet(select: Sql): Promise<Uint8Array>;
  /** Resolves once the block, by default in ClickHouse's Native format, is on disk. `days` are those of its rows. */
  insert(table: string, block: Uint8Array, format?: "Native" | "Parquet", days?: DayCounts): Promise<void>;
  close(): Promise<void>;
  cluster?: Cluster;
}

/** What an engine has besides, when its rows lie on several servers. */
export interface Cluster {
  shards: readonly Engine[];
  /** Fails if the shards are no longer those that the rows were spread over. */
  confirmLayout(): Promise<void>;
  /** Lets the whole engine see the tables that the shards have now. */
  distributeTables(): Promise<void>;
}

export const ENGINE_SETTINGS: Readonly<Record<string, number | string>> = {
  // Lets `sum(turns) AS turns` mean what it does in other databases.
  prefer_column_name_to_alias: 1,
  do_not_merge_across_partitions_select_final: 1,
  // Each insert is one durable part, already batched by the writer.
  async_insert: 0,
  deduplicate_insert: "disable",
  max_partitions_per_insert_block: 0,
  output_format_json_quote_64bit_integers: 0,
  output_format_write_statistics: 0,
  // Compiling an expression takes longer than most of these queries run.
  compile_expressions: 0,
  compile_aggregate_expressions: 0,
  compile_sort_description: 0,
  // Planning takes most of a small read's time, and these searches for a better plan cost more than they save.
  join_algorithm: "hash",
  enable_join_runtime_filters: 0,
  query_plan_optimize_join_order_limit: 0,
  optimize_extract_common_expressions: 0,
  optimize_and_compare_chain: 0,
  max_query_size: 64 * 2 ** 20,
  max_ast_elements: 1_000_000,
  max_expanded_ast_elements: 2_000_000,
  max_execution_time: 120,
  max_memory_usage: 2 ** 30,
  max_bytes_before_external_group_by: 256 * 2 ** 20,
  max_bytes_before_external_sort: 256 * 2 ** 20,
};
