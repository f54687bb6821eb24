import { CREATE_BILLING_RECORDS } from "./billing/table";
import type { Engine } from "./engine";
import { CREATE_FORMAT_1_IDS, upgradeFormat1Rows } from "./format-1/upgrade";
import type { Column } from "./native-block";
import { type Columns, RECORD_COLUMNS } from "./record-columns";
import {
  CREATE_DAILY_TOTALS,
  CREATE_EVENTS,
  CREATE_FROZEN_REFUNDS,
  CREATE_FROZEN_TURNS,
  CREATE_TURNS,
  DURABLE,
  INDEX_OLDER_REQUESTS,
  INDEX_REQUESTS,
} from "./record-tables";
import { identifier, joined, type Sql, sql } from "./sql";

/** Append only. A crash can run a step twice, so each must be safe to repeat. A new field needs no step. */
const MIGRATIONS: readonly (Sql | ((engine: Engine) => Promise<void>))[] = [
  CREATE_TURNS,
  CREATE_EVENTS,
  CREATE_FROZEN_TURNS,
  CREATE_FORMAT_1_IDS,
  upgradeFormat1Rows,
  CREATE_BILLING_RECORDS,
  INDEX_REQUESTS,
  CREATE_DAILY_TOTALS,
  CREATE_FROZEN_REFUNDS,
  INDEX_OLDER_REQUESTS,
];

const TOO_NEW = "The records were written by a newer Turnlog. Upgrade to open them.";

/** Gives a table that an earlier release made the columns of the fields that have been added since. */
async function addColumns(engine: Engine, table: string, wanted: Columns): Promise<void> {
  const { data: found } = await engine.query<Pick<Column, "name">>(
    sql`SELECT name FROM system.columns WHERE database = currentDatabase() AND table = ${table}`,
  );
  const additions = Object.entries(wanted)
    .filter(([name]) => !found.some((column) => column.name === name))
    .map(([name, type]) => sql`ADD COLUMN IF NOT EXISTS ${identifier(name)} ${type}`);
  if (found.length > 0 && additions.length > 0) {
    await engine.run(sql`ALTER TABLE ${identifier(table)} ${joined(additions)}`);
  }
}

export async function migrateStore(engine: Engine): Promise<void> {
  await engine.run(sql`CREATE TABLE IF NOT EXISTS migrations (step UInt32)
    ENGINE = MergeTree ORDER BY step SETTINGS ${DURABLE}`);
  const { data } = await engine.query<{ done: number }>(sql`SELECT max(step) AS done FROM migrations`);
  const done = data[0]?.done ?? 0;
  if (done > MIGRATIONS.length) throw new Error(TOO_NEW);
  for (const [table, columns] of Object.entries(RECORD_COLUMNS)) await addColumns(engine, table, columns);
  for (const [index, step] of MIGRATIONS.entries()) {
    if (index < done) continue;
    await (typeof step === "function" ? step(engine) : engine.run(step));
    await engine.run(sql`INSERT INTO migrations SELECT ${index + 1}`);
  }
}
