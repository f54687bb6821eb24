import { pathToFileURL } from "node:url";
import { PrismaLibSql } from "@prisma/adapter-libsql";
import { PrismaClient } from "./generated/client";
import { APPLIED_MIGRATIONS, CREATE_MIGRATIONS, pendingMigrations } from "./migrations";

/** Everything that is not a record: keys, prices and the like. */
export type Settings = PrismaClient;

export function sqliteAt(file: string): PrismaLibSql {
  return new PrismaLibSql({ url: pathToFileURL(file).href });
}

export async function openSqliteSettings(file: string, migrationsFolder: string): Promise<Settings> {
  const adapter = sqliteAt(file);
  const database = await adapter.connect();
  try {
    await database.executeScript(`PRAGMA journal_mode = WAL; ${CREATE_MIGRATIONS}`);
    const { rows } = await database.queryRaw({ sql: APPLIED_MIGRATIONS, args: [], argTypes: [] });
    const pending = await pendingMigrations(
      migrationsFolder,
      rows.map(([name]) => String(name)),
    );
    await database.executeScript(`BEGIN; ${pending} COMMIT`);
  } finally {
    await database.dispose();
  }
  return new PrismaClient({ adapter });
}
