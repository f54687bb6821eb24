import type { Job } from "@/lib/server/app";
import { HOUR, SECOND } from "@/lib/time/units";
import { checkAlerts } from "./check";
import { forgetOldDeliveries } from "./deliveries";
import { sendAlerts } from "./sender";

export const ALERT_JOBS: readonly Job[] = [
  { name: "check alerts", every: 5 * SECOND, run: (app) => checkAlerts(app) },
  { name: "send alerts", every: SECOND, run: sendAlerts, flushes: true },
  { name: "forget old deliveries", every: HOUR, run: (app) => forgetOldDeliveries(app.settings, Date.now()) },
];
