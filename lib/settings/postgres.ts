import { PrismaPg } from "@prisma/adapter-pg";
import { SECOND } from "@/lib/time/units";
import { PrismaClient } from "./generated/postgres/client/client";
import { APPLIED_MIGRATIONS, CREATE_MIGRATIONS, pendingMigrations } from "./migrations";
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

const QUOTED_OR_TYPE = new RegExp(`--.*|'[^']*'|"[^"]*"|\\b(?:${Object.keys(TYPES).join("|")})\\b`, "g");

function translated(statements: string): string {
  return statements.replace(QUOTED_OR_TYPE, (match) => TYPES[match] ?? match);
}

async function migrate(adapter: PrismaPg, folder: string): Promise<void> {
  const database = await adapter.connect();
  const connection = await database.underlyingDriver().connect();
  // A lost connection also fails the statement, which reports it.
  connection.on("error", () => undefined);
  try {
    await connection.query(`BEGIN; SELECT pg_advisory_xact_lock(hashtext('settings')); ${CREATE_MIGRATIONS}`);
    const { rows } = await connection.query<{ name: string }>(APPLIED_MIGRATIONS);
    await connection.query(
      translated(
        await pendingMigrations(
          folder,
          rows.map(({ name }) => name),
        ),
      ),
    );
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
  const adapter = new PrismaPg({
    connectionString: url,
    application_name: "turnlog",
    connectionTimeoutMillis: 10 * SECOND,
    keepAlive: true,
    // Each lock that is held takes one.
    max: 20,
  });
  await migrate(adapter, migrationsFolder);
  const client = new PrismaClient({ adapter }).$extends({
    query: { $allModels: { $allOperations: ({ args, query }) => query(withoutNul(args)) } },
  });
  // The two clients have the same models, but each declares types of its own.
  return client as unknown as Settings;
}
