import type { Engine } from "./engine";
import { CREATE_FROZEN_TURNS } from "./frozen-turns-table";
import { CREATE_EVENTS, CREATE_TURNS, DURABLE } from "./record-tables";
import { type Sql, sql } from "./sql";

/** Append only. A crash can run a step twice, so each must be safe to repeat. */
const MIGRATIONS: readonly Sql[] = [CREATE_TURNS, CREATE_EVENTS, CREATE_FROZEN_TURNS];

export async function migrateStore(engine: Engine): Promise<void> {
  await engine.run(sql`CREATE TABLE IF NOT EXISTS migrations (step UInt32)
    ENGINE = MergeTree ORDER BY step SETTINGS ${DURABLE}`);
  const { data } = await engine.query<{ done: number }>(sql`SELECT max(step) AS done FROM migrations`);
  const done = data[0]?.done ?? 0;
  if (done > MIGRATIONS.length) throw new Error("The records were written by a newer Turnlog. Upgrade to open them.");
  for (const [index, statement] of MIGRATIONS.entries()) {
    if (index < done) continue;
    await engine.run(statement);
    await engine.run(sql`INSERT INTO migrations SELECT ${index + 1}`);
  }
}
