import { hash } from "node:crypto";
import { findRecordsOfUser, removeRecordsOfUser } from "./billing/remove";
import { BILLING_TABLE } from "./billing/table";
import { nextMicrosecond } from "./clock";
import type { Engine } from "./engine";
import { deletePieces, outdatedPieces, unlistPieces } from "./rollups/outdated";
import { askEachShard, deleteRows } from "./shards";
import { allOf, anyOf, EPOCH_MS, identifier, type Sql, sql } from "./sql";
import type { Store } from "./store";
import { hasColumn, recordTables } from "./table-list";

/** Whose rows to erase. The engine keeps the text of every delete on disk, so the user goes by a digest. */
export interface Subject {
  digest: string;
  service: string | null;
}

export function digestOf(user: string): string {
  return hash("sha256", user.toWellFormed());
}

function rowsOf({ digest, service }: Subject, column = "user"): Sql {
  return allOf([service !== null && sql`service = ${service}`, sql`SHA256(${identifier(column)}) = unhex(${digest})`]);
}

/** Every other table that names users, which today is the frozen lists alone. */
async function frozenTables(engine: Engine): Promise<string[]> {
  const tables = await recordTables(engine);
  return tables
    .filter((table) => !["turns", BILLING_TABLE].includes(table.name) && hasColumn(table, "user"))
    .map(({ name }) => name);
}

const KEY_DIGEST = sql`hex(sipHash128(${EPOCH_MS}, service, id))`;

/** Copies that the user's turns replaced and that named someone else, or no one. Left alone, they would count again. */
async function replacedCopies(engine: Engine, subject: Subject): Promise<Sql[]> {
  const { data } = await engine.query<{ key: string }>(sql`
    SELECT DISTINCT ${KEY_DIGEST} AS key FROM turns
    WHERE (ts, service, id) IN (SELECT ts, service, id FROM turns FINAL WHERE ${rowsOf(subject)})
      AND NOT ${rowsOf(subject)} SETTINGS max_execution_time = 0`);
  return data.length === 0 ? [] : [sql`${KEY_DIGEST} IN ${data.map(({ key }) => key)}`];
}

/** Rollup rows that no list of ours names: those of a build that was cut off, and of another release during an upgrade. */
async function eraseStrayRollupRows(engine: Engine, subject: Subject, builtBefore: number): Promise<void> {
  const found = await askEachShard<{ table: string; name: string }>(
    engine,
    sql`SELECT table, name FROM system.columns
      WHERE database = currentDatabase() AND startsWith(table, 'rollup_') AND name IN ['user', 'action_user']`,
  );
  for (const [table, columns] of Map.groupBy(found, (row) => row.table)) {
    const namesUser = anyOf(columns.map(({ name }) => rowsOf(subject, name)));
    await deleteRows(engine, table, sql`${namesUser} AND build < ${builtBefore}`);
  }
}

/** Rewrites every table that has a `user` without that user's rows, and removes their rollups. Safe to repeat. */
export async function eraseRows(store: Store, subject: Subject): Promise<void> {
  const { engine } = store;
  const start = nextMicrosecond();
  // A piece built while the user's turn slipped in holds that turn, and would pass for current once it is gone.
  const earlier = await outdatedPieces(store);
  await unlistPieces(store, earlier);
  // While the turns still show whose actions they are.
  await store.billing.applyActions();
  await store.billing.alone(() => removeRecordsOfUser(engine, rowsOf(subject)));
  await store.billing.reload();
  // The turns go first, or a postmortem frozen meanwhile could copy them again.
  await deleteRows(engine, "turns", anyOf([rowsOf(subject), ...(await replacedCopies(engine, subject))]));
  // A relabelling that ran meanwhile may have copied some. Refunds wait only for this second, short pass.
  await store.billing.alone(async () => {
    const { data } = await engine.query(
      sql`SELECT 1 FROM turns WHERE ${rowsOf(subject)} LIMIT 1 SETTINGS max_execution_time = 0`,
    );
    if (data.length > 0) await deleteRows(engine, "turns", rowsOf(subject));
  });
  for (const table of await frozenTables(engine)) await deleteRows(engine, table, rowsOf(subject));
  await deletePieces(store, [...earlier, ...(await outdatedPieces(store))]);
  await eraseStrayRollupRows(engine, subject, start);
}

export async function countBillingRecords(engine: Engine, subject: Subject): Promise<number> {
  return (await findRecordsOfUser(engine, rowsOf(subject))).length;
}

export async function countFrozenRows(engine: Engine, subject: Subject): Promise<number> {
  // A turn that is on both of a revision's lists counts once.
  const rowsIn = (table: Sql): Sql => sql`SELECT list, ts, service, id FROM ${table} WHERE ${rowsOf(subject)}`;
  const { data } = await engine.query<{ rows: number }>(
    sql`SELECT count() AS rows FROM (${rowsIn(sql`frozen_turns`)} UNION DISTINCT ${rowsIn(sql`frozen_refunds`)})`,
  );
  return data[0]?.rows ?? 0;
}
