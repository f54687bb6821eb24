import type { Logger } from "pino";
import type { Keyring } from "@/lib/auth/keyring";
import type { Episodes } from "@/lib/findings/episodes/episodes";
import type { Dataset } from "@/lib/queries/dataset";
import { listPrices } from "@/lib/settings/prices";
import type { Settings } from "@/lib/settings/settings";
import type { Store } from "@/lib/store/store";
import type { Config } from "./config";

/** What one running Turnlog holds open. */
export interface App {
  config: Config;
  log: Logger;
  store: Store;
  settings: Settings;
  keyring: Keyring;
  episodes: Episodes;
  /** Behind `stateOf`. */
  state: Map<string, unknown>;
}

/** Background work. Each run waits for the last to end, and a failed one is logged and tried again. */
export interface Job {
  name: string;
  every: number;
  run(app: App, signal: AbortSignal): Promise<void>;
  /** Runs once more at shutdown, after the last request. */
  flushes?: boolean;
}

// The server and the routes are bundled apart, so a module's own variables are not shared between them.
const shared = globalThis as { turnlog?: App };

export function shareApp(app: App): void {
  shared.turnlog = app;
}

export function currentApp(): App {
  if (!shared.turnlog) throw new Error("The pages need Turnlog's own server. Start it with npm start or npm run dev.");
  return shared.turnlog;
}

/** A feature's memory that routes, pages and jobs all see. */
export function stateOf<State>(app: App, name: string, create: () => State): State {
  if (!app.state.has(name)) app.state.set(name, create());
  return app.state.get(name) as State;
}

/** The records and prices as they are now. One request's figures all come from one of these. */
export async function datasetOf(app: App): Promise<Dataset> {
  const [snapshot, prices] = await Promise.all([app.store.snapshot(), listPrices(app.settings)]);
  return { ...snapshot, prices };
}
