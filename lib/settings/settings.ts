import { pathToFileURL } from "node:url";
import { PrismaLibSql } from "@prisma/adapter-libsql";
import { PrismaClient } from "./generated/client";
import { migrateSettings } from "./migrations";

/** Everything that is not a record: keys, prices and the like. */
export type Settings = PrismaClient;

export function sqliteAt(file: string): PrismaLibSql {
  return new PrismaLibSql({ url: pathToFileURL(file).href });
}

export async function openSettings(file: string, migrationsFolder: string): Promise<Settings> {
  const adapter = sqliteAt(file);
  await migrateSettings(adapter, migrationsFolder);
  return new PrismaClient({ adapter });
}
