import type { Engine } from "./engine";
import { identifier, type Sql, sql } from "./sql";

/** Where the rows lie. On a shard, a table's name means only the rows that the shard holds. */
export function shardsOf(engine: Engine): readonly Engine[] {
  return engine.cluster?.shards ?? [engine];
}

/** For DDL, and for work on a shard's own rows. It can stop between shards, so the statement must be safe to repeat. */
export async function onEachShard(engine: Engine, statement: Sql): Promise<void> {
  await Promise.all(shardsOf(engine).map((shard) => shard.run(statement)));
}

/** Resolves once every shard has rewritten its parts without the rows. A subquery would see one shard only. */
export function deleteRows(engine: Engine, table: string, condition: Sql): Promise<void> {
  return onEachShard(
    engine,
    sql`ALTER TABLE ${identifier(table)} DELETE WHERE ${condition} SETTINGS mutations_sync = 2, max_execution_time = 0`,
  );
}

/** The rows that every shard gives for one query, which is how to read `system` tables. */
export async function askEachShard<Row>(engine: Engine, statement: Sql): Promise<Row[]> {
  const asked = Promise.all(shardsOf(engine).map((shard) => shard.query<Row>(statement)));
  const [answers] = await Promise.all([asked, engine.cluster?.confirmLayout()]);
  return answers.flatMap(({ data }) => data);
}
