import { statSync } from "node:fs";
import { join } from "node:path";
import type { Settings } from "@/lib/settings/settings";
import type { Config } from "./config";

export function settingsFile({ dataDir }: Config): string {
  return join(dataDir, "settings.db");
}

/** The disk that the settings take, wherever they are. */
export async function settingsBytes(config: Config, settings: Settings): Promise<number> {
  if (!config.databaseUrl) {
    const files = [settingsFile(config), `${settingsFile(config)}-wal`];
    return files.reduce((bytes, file) => bytes + (statSync(file, { throwIfNoEntry: false })?.size ?? 0), 0);
  }
  const [{ bytes }] = await settings.$queryRaw<
    [{ bytes: bigint }]
  >`SELECT pg_database_size(current_database()) AS bytes`;
  return Number(bytes);
}
