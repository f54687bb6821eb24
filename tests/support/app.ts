import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pino } from "pino";
import { afterAll, inject } from "vitest";
import { readConfig } from "@/lib/server/config";
import { closeApp, openApp } from "@/lib/server/open-app";
import { ROOT } from "./server";
import { newInstall } from "./stores";

export function openAppWith(variables: Record<string, string | undefined>, root = ROOT) {
  return openApp(readConfig(variables, root), pino({ level: "warn" }));
}

/**
 * Both real stores, with no server or background work. Call it once, at the top of a test file, which then runs twice:
 * on the embedded stores, and on two ClickHouse shards and PostgreSQL.
 */
export async function openTestApp() {
  const folder = mkdtempSync(join(tmpdir(), "turnlog-test-"));
  const stores = inject("stores");
  const app = await openAppWith({ TURNLOG_DATA_DIR: folder, ...(stores && (await newInstall(stores))) });
  afterAll(async () => {
    await closeApp(app);
    rmSync(folder, { recursive: true, force: true });
  });
  return app;
}
