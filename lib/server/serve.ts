import next from "next";
import { type App, shareApp } from "./app";
import type { Config } from "./config";
import { startJobs } from "./jobs";
import { listen } from "./listen";
import { createLog, routeConsoleTo } from "./log";
import { closeApp, openApp } from "./open-app";

/** Serves until SIGTERM or SIGINT, then drains, closes the stores and exits. */
export async function serve(config: Config, dev = false): Promise<App> {
  const log = createLog();
  if (!dev) routeConsoleTo(log);
  const app = await openApp(config, log);
  shareApp(app);

  const pages = next({ dev, dir: config.root, hostname: config.host, port: config.port });
  await pages.prepare();
  const drain = await listen(config, pages.getRequestHandler());
  const stopJobs = startJobs(app);

  // The handlers stay in place, since Ctrl-C arrives twice: from the terminal and again from npm.
  new Promise((resolve) => process.on("SIGTERM", resolve).on("SIGINT", resolve)).then(async () => {
    await drain();
    await stopJobs();
    await closeApp(app);
    process.exit(0);
  });
  return app;
}
