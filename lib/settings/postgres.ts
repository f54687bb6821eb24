import { HOUR } from "@/lib/time/units";
import { waitForLock } from "./advisory-lock";
import { PrismaClient } from "./generated/postgres/client/client";
import { APPLIED_MIGRATIONS, CREATE_MIGRATIONS, pendingMigrations } from "./migrations";
import { PostgresPool } from "./postgres-pool";
import type { Settings } from "./settings";

/** Migrations are written for SQLite. These types behave in PostgreSQL as theirs do there. */
const TYPES: Readonly<Record<string, string>> = {
  "INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT": "SERIAL PRIMARY KEY",
  DATETIME: "TIMESTAMP(3)",
  REAL: "DOUBLE PRECISION",
  BLOB: "BYTEA",
  // Sorts by bytes, whatever the server's locale.
  TEXT: 'TEXT COLLATE "C"',
  // JSONB would reorder keys.
  JSONB: "JSON",
};

const LONGEST_MIGRATION = HOUR;

const QUOTED_OR_TYPE = new RegExp(`--.*|'[^']*'|"[^"]*"|\\b(?:${Object.keys(TYPES).join("|")})\\b`, "g");

function translated(statements: string): string {
  return statements.replace(QUOTED_OR_TYPE, (match) => TYPES[match] ?? match);
}

async function migrate(adapter: PostgresPool, folder: string): Promise<void> {
  const database = await adapter.connect();
  const connection = await database.underlyingDriver().connect();
  // A lost connection also fails the statement, which reports it.
  connection.on("error", () => undefined);
  try {
    await connection.query("BEGIN");
    const run = async (text: string, ...values: string[]): Promise<object[]> =>
      (await connection.query(text, values)).rows;
    await waitForLock(run, "settings", LONGEST_MIGRATION);
    await connection.query(CREATE_MIGRATIONS);
    const applied = (await connection.query<{ name: string }>(APPLIED_MIGRATIONS)).rows.map(({ name }) => name);
    const pending = translated(await pendingMigrations(folder, applied));
    // It may have to wait for the tables that running replicas are using.
    const migration = { text: `SET LOCAL lock_timeout = 0; ${pending}`, query_timeout: LONGEST_MIGRATION };
    if (pending) await connection.query(migration);
    await connection.query("COMMIT");
  } finally {
    connection.release();
    await database.dispose();
  }
}

/** Text from logs can hold a NUL, which PostgreSQL refuses. */
function withoutNul<Value>(value: Value): Value {
  if (typeof value === "string") return value.replaceAll("\0", "\ufffd") as Value;
  if (Array.isArray(value)) return value.map(withoutNul) as Value;
  if (!value || Object.getPrototypeOf(value) !== Object.prototype) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, withoutNul(item)])) as Value;
}

export async function openPostgresSettings(url: string, migrationsFolder: string): Promise<Settings> {
  const adapter = new PostgresPool(url);
  await migrate(adapter, migrationsFolder);
  const client = new PrismaClient({ adapter }).$extends({
    query: { $allModels: { $allOperations: ({ args, query }) => query(withoutNul(args)) } },
  });
  // The two clients have the same models, but each declares types of its own.
  return client as unknown as Settings;
}
