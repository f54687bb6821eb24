import type { Job } from "@/lib/server/app";
import { HOUR, SECOND } from "@/lib/time/units";
import { forgetOldActivity, saveActivity } from "./activity";
import { forgetOldStates } from "./format-states";

export const SOURCE_JOBS: readonly Job[] = [
  { name: "apply refunds and charges", every: SECOND, run: (app) => app.store.billing.applyActions() },
  { name: "apply plans", every: SECOND, run: (app, signal) => app.store.billing.applyPlansOnceGathered(signal) },
  { name: "save source activity", every: 10 * SECOND, run: saveActivity, flushes: true },
  { name: "forget old source activity", every: HOUR, run: (app) => forgetOldActivity(app.settings) },
  { name: "forget old format states", every: HOUR, run: (app) => forgetOldStates(app.settings) },
];
