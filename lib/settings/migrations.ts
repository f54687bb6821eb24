import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";

export const CREATE_MIGRATIONS = "CREATE TABLE IF NOT EXISTS migrations (name TEXT PRIMARY KEY)";
export const APPLIED_MIGRATIONS = "SELECT name FROM migrations";

/** The committed SQL that is still to run, for one transaction. `prisma migrate` would need a downloaded engine. */
export async function pendingMigrations(folder: string, applied: readonly string[]): Promise<string> {
  const known = (await readdir(folder)).filter((name) => /^\d+_\w+$/.test(name)).sort();
  if (applied.some((name) => !known.includes(name))) {
    throw new Error("The settings were written by a newer Turnlog. Upgrade to open them.");
  }
  const scripts = known
    .filter((name) => !applied.includes(name))
    .map(async (name) => {
      const statements = await readFile(join(folder, name, "migration.sql"), "utf8");
      return `${statements}\nINSERT INTO migrations VALUES ('${name}');\n`;
    });
  return (await Promise.all(scripts)).join("");
}
