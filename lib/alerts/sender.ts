import { type App, stateOf } from "@/lib/server/app";
import { SECOND } from "@/lib/time/units";
import { channelsWithWork, drain } from "./send";

/** With nothing to send, the queue is looked at only this often, for retries and for what another replica left. */
const NAP = 5 * SECOND;

interface Sender {
  draining: Map<string, Promise<void>>;
  napsUntil: number;
}

function findSender(app: App): Sender {
  return stateOf(app, "alert sender", () => ({ draining: new Map(), napsUntil: 0 }));
}

/** Call it once a message is due. */
export function wakeSender(app: App): void {
  findSender(app).napsUntil = 0;
}

/** Each channel drains on its own, so that one which never answers holds up no other. */
export async function sendAlerts(app: App, signal: AbortSignal): Promise<void> {
  const sender = findSender(app);
  const { draining } = sender;
  if (signal.aborted) return void (await Promise.all(draining.values()));
  if (performance.now() < sender.napsUntil) return;
  // Before the read, so that a call to wake during it is not lost.
  sender.napsUntil = performance.now() + NAP;
  for (const channel of await channelsWithWork(app)) {
    wakeSender(app);
    if (draining.has(channel.id)) continue;
    const work = drain(app, channel, signal)
      .catch((err: unknown) => app.log.error({ err, channel: channel.name }, "Sending alerts failed"))
      .finally(() => draining.delete(channel.id));
    draining.set(channel.id, work);
  }
}
