import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import type { PrismaLibSql } from "@prisma/adapter-libsql";

/** Applies the committed SQL, each file whole or not at all. `prisma migrate` would need a downloaded engine. */
export async function migrateSettings(adapter: PrismaLibSql, folder: string): Promise<void> {
  const database = await adapter.connect();
  try {
    await database.executeScript(
      "PRAGMA journal_mode = WAL; CREATE TABLE IF NOT EXISTS migrations (name TEXT PRIMARY KEY)",
    );
    const { rows } = await database.queryRaw({ sql: "SELECT name FROM migrations", args: [], argTypes: [] });
    const applied = rows.map(([name]) => String(name));
    const known = (await readdir(folder)).filter((name) => /^\d+_\w+$/.test(name)).sort();
    if (applied.some((name) => !known.includes(name))) {
      throw new Error("The settings were written by a newer Turnlog. Upgrade to open them.");
    }
    for (const name of known.filter((name) => !applied.includes(name))) {
      const statements = await readFile(join(folder, name, "migration.sql"), "utf8");
      await database.executeScript(`BEGIN; ${statements}\nINSERT INTO migrations VALUES ('${name}'); COMMIT`);
    }
  } finally {
    await database.dispose();
  }
}
