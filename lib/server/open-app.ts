import type { Logger } from "pino";
import { Keyring } from "@/lib/auth/keyring";
import { Episodes } from "@/lib/findings/episodes/episodes";
import { evaluatorInWorker } from "@/lib/findings/evaluation/in-worker";
import { evaluateWeek, type WeekEvaluator } from "@/lib/findings/evaluation/week";
import type { App } from "./app";
import type { Config } from "./config";
import { openStores } from "./open-stores";

/** Detectors run on the thread that `findingsWorker` starts or, without one, on this thread. */
export async function openApp(config: Config, log: Logger, findingsWorker?: string): Promise<App> {
  const { store, settings } = await openStores(config);
  const configured = [
    { key: config.adminKey ?? "", name: "TURNLOG_ADMIN_KEY", role: "admin" } as const,
    { key: config.ingestKey ?? "", name: "TURNLOG_INGEST_KEY", role: "ingest" } as const,
  ].filter(({ key }) => key !== "");
  const evaluator: WeekEvaluator = findingsWorker
    ? evaluatorInWorker(store.engine, findingsWorker)
    : async (request) => evaluateWeek(await store.snapshot(), request);
  const episodes = new Episodes(store, settings, evaluator);
  return { config, log, store, settings, episodes, keyring: new Keyring(settings, configured), state: new Map() };
}

export async function closeApp(app: App): Promise<void> {
  await app.settings.$disconnect();
  await app.store.engine.close();
}
