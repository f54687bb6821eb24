import { randomUUID } from "node:crypto";
import type { App } from "@/lib/server/app";
import { iso, MINUTE } from "@/lib/time/units";
import { filterOf, findChannel } from "./channels";
import { type DeliveryListing, deliveryListing, newDelivery } from "./deliveries";
import { type Notice, TEST_KIND } from "./notice";
import { attempt } from "./send";
import { serviceOf } from "./services/list";

/** Long enough to outlast a receiver's wait before it notifies anyone. */
const OPEN_FOR = 2 * MINUTE;

/** Sends a made-up alert at once, with no retry, and answers what happened. */
export async function sendTest(app: App, channelId: string): Promise<DeliveryListing> {
  const channel = await findChannel(app.settings, channelId);
  const now = Date.now();
  const [at, { severity }] = [iso(now), filterOf(channel)];
  const notice: Notice = {
    alertId: randomUUID(),
    event: "test",
    severity,
    opened: { at, kind: TEST_KIND, place: {}, severity },
    at,
    finding: {
      id: TEST_KIND,
      kind: TEST_KIND,
      severity: "info",
      scope: {},
      place: {},
      title: "Turnlog can reach this channel.",
      advice: "Nothing is wrong. A real alert names the fault, says what to do and links to the evidence.",
      turns: 0,
      first_seen: at,
      last_seen: at,
    },
    related: [],
    url: `${app.config.publicUrl}/alerts`,
  };
  const { result, text } = await attempt(app, channel, notice);
  const outcome = result === "delivered" ? { status: result, deliveredAt: new Date() } : { status: "failed" };
  const row = await app.settings.delivery.create({
    data: { ...newDelivery(channel, notice, now), ...outcome, attempts: 1, triedAt: new Date(), result: text },
  });
  if (result === "delivered" && serviceOf(channel).keepsAlerts) {
    const end: Notice = { ...notice, event: "resolved", at: iso(now + OPEN_FOR) };
    await app.settings.delivery.create({ data: { ...newDelivery(channel, end, now + OPEN_FOR), createdAt: at } });
  }
  return deliveryListing(row);
}
