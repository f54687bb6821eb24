import type { Logger } from "pino";
import { Keyring } from "@/lib/auth/keyring";
import type { App } from "./app";
import type { Config } from "./config";
import { openStores } from "./open-stores";

export async function openApp(config: Config, log: Logger): Promise<App> {
  const { store, settings } = await openStores(config);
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
