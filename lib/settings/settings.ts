import { PrismaLibSql } from "@prisma/adapter-libsql";
import { PrismaClient } from "./generated/client";
import { migrateSettings } from "./migrations";

/** Everything that is not a record: keys, prices and the like. */
export type Settings = PrismaClient;

export async function openSettings(file: string, migrationsFolder: string): Promise<Settings> {
  const adapter = new PrismaLibSql({ url: `file:${file.split("/").map(encodeURIComponent).join("/")}` });
  await migrateSettings(adapter, migrationsFolder);
  return new PrismaClient({ adapter });
}
