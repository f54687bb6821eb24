import { createServer } from "node:http";
import { join } from "node:path";
import next from "next";
import { logDamage } from "@/lib/data/damage";
import { refuseHalfRestored } from "@/lib/data/milestones";
import { SECOND } from "@/lib/time/units";
import { type App, shareApp } from "./app";
import type { Config } from "./config";
import { startJobs } from "./jobs";
import { listenOn, stopSignal } from "./listen";
import { createLog, routeConsoleTo } from "./log";
import { closeApp, openApp } from "./open-app";
import { queueReads } from "./read-queue";
import { setHeaders } from "./request-headers";

/** Serves until SIGTERM or SIGINT, then drains, closes the stores and exits. */
export async function serve(config: Config, dev = false): Promise<App> {
  const log = createLog();
  if (!dev) routeConsoleTo(log);
  const app = await openApp(config, log, join(config.root, "dist", "findings-worker.js"));
  await refuseHalfRestored(app.settings);
  shareApp(app);
  await logDamage(app);

  const pages = next({ dev, dir: config.root, hostname: config.host, port: config.port });
  await pages.prepare();
  const handle = queueReads(pages.getRequestHandler());
  // Longer than shippers and proxies keep an idle connection, so that it is never closed under their next request.
  const server = createServer({ keepAliveTimeout: 125 * SECOND }, (request, response) => {
    setHeaders(request, response, config);
    handle(request, response);
  });
  const drain = await listenOn(server, config.host, config.port, "PORT");
  const stopJobs = startJobs(app);

  stopSignal().then(async () => {
    await drain();
    await stopJobs();
    await closeApp(app);
    process.exit(0);
  });
  return app;
}
