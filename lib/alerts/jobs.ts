import { type App, type Job, stateOf } from "@/lib/server/app";
import { HOUR, SECOND } from "@/lib/time/units";
import { checkAlerts } from "./check";
import { forgetOldDeliveries } from "./deliveries";
import { channelsWithWork, drain } from "./send";

/** Each channel drains on its own, so that one which never answers holds up no other. */
async function sendAlerts(app: App, signal: AbortSignal): Promise<void> {
  const draining = stateOf(app, "alert drains", () => new Map<string, Promise<void>>());
  if (signal.aborted) return void (await Promise.all(draining.values()));
  for (const channel of await channelsWithWork(app)) {
    if (draining.has(channel.id)) continue;
    const work = drain(app, channel, signal)
      .catch((err: unknown) => app.log.error({ err, channel: channel.name }, "Sending alerts failed"))
      .finally(() => draining.delete(channel.id));
    draining.set(channel.id, work);
  }
}

export const ALERT_JOBS: readonly Job[] = [
  { name: "check alerts", every: 10 * SECOND, run: (app) => checkAlerts(app) },
  { name: "send alerts", every: SECOND, run: sendAlerts, flushes: true },
  { name: "forget old deliveries", every: HOUR, run: (app) => forgetOldDeliveries(app.settings, Date.now()) },
];
