import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Command } from "commander";
import type { App } from "@/lib/server/app";
import { readConfig } from "@/lib/server/config";
import { welcome } from "./welcome";

/** Simulated traffic must never reach the stores that a shell happens to name. */
const EMBEDDED = { TURNLOG_CLICKHOUSE_URL: "", TURNLOG_CLICKHOUSE_CLUSTER: "", TURNLOG_DATABASE_URL: "" };

async function start(environment: Record<string, string | undefined>, root: string, dev: boolean): Promise<App> {
  const config = readConfig(environment, root);
  Object.assign(process.env, { NODE_ENV: dev ? "development" : "production" });
  // Loaded late, so that the other commands start without the engine.
  const { serve } = await import("@/lib/server/serve");
  return serve(config, dev);
}

export function addServeCommands(program: Command, root: string): void {
  program
    .command("serve")
    .description("run the server")
    .option("--dev", "reload pages as their source changes", false)
    .action(async ({ dev }: { dev: boolean }) => welcome(await start(process.env, root, dev)));

  program
    .command("demo")
    .description("run the server on a throwaway folder, with a week of simulated traffic")
    .action(async () => {
      const folder = mkdtempSync(join(tmpdir(), "turnlog-demo-"));
      process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
      const app = await start({ ...process.env, ...EMBEDDED, TURNLOG_DATA_DIR: folder }, root, false);
      if (process.stdout.isTTY) process.stdout.write("Simulating a week of traffic…\n");
      const { fillDemo } = await import("./fill-demo");
      await fillDemo(app);
      // A throwaway server needs no account, so its link leads straight to the overview.
      await welcome(app, "/");
    });
}
