import { join } from "node:path";
import type { Logger } from "pino";
import { Keyring } from "@/lib/auth/keyring";
import { openSettings } from "@/lib/settings/settings";
import { openEmbeddedEngine } from "@/lib/store/embedded-engine";
import { openStore } from "@/lib/store/store";
import type { App } from "./app";
import type { Config } from "./config";
import { lockFolder } from "./folder-lock";

/** Opens and migrates both stores. */
export async function openApp(config: Config, log: Logger): Promise<App> {
  await lockFolder(config.dataDir);
  const store = await openStore(openEmbeddedEngine(join(config.dataDir, "records")));
  const settings = await openSettings(join(config.dataDir, "settings.db"), join(config.root, "prisma", "migrations"));
  const configured = [
    { key: config.adminKey ?? "", name: "TURNLOG_ADMIN_KEY", role: "admin" } as const,
    { key: config.ingestKey ?? "", name: "TURNLOG_INGEST_KEY", role: "ingest" } as const,
  ].filter(({ key }) => key !== "");
  return { config, log, store, settings, keyring: new Keyring(settings, configured), state: new Map() };
}

export async function closeApp(app: App): Promise<void> {
  await app.settings.$disconnect();
  await app.store.engine.close();
}
