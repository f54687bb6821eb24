import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pino } from "pino";
import { afterAll } from "vitest";
import { readConfig } from "@/lib/server/config";
import { closeApp, openApp } from "@/lib/server/open-app";
import { ROOT } from "./server";

/** Both real stores in this process, with no server or background work. Call it once, at the top of a test file. */
export async function openTestApp() {
  const folder = mkdtempSync(join(tmpdir(), "turnlog-test-"));
  const app = await openApp(readConfig({ TURNLOG_DATA_DIR: folder }, ROOT), pino({ level: "warn" }));
  afterAll(async () => {
    await closeApp(app);
    rmSync(folder, { recursive: true, force: true });
  });
  return app;
}
