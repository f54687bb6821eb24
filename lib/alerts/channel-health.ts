import type { Channel } from "@/lib/settings/generated/client";
import type { Settings } from "@/lib/settings/settings";
import { type ChannelListing, describeChannel } from "./channels";
import { type DeliveryListing, deliveryListing } from "./deliveries";
import { noticeOf } from "./notice";

export interface ChannelHealth extends ChannelListing {
  /** Problems that it has been told of, and that have neither resolved nor been muted. */
  open_alerts: number;
  /** Those of them whose latest message failed, and will not be tried again unasked. */
  missed_alerts: number;
  pending: number;
  /** Those of `pending` that were tried, and did not get through. */
  stuck: number;
  /** The message that was tried last. */
  last: DeliveryListing | null;
  /** Its latest attempt failed, or a message is stuck. A test that gets through delivers no alert. */
  failing: boolean;
  /** What went wrong, while it is failing. */
  fault: string | null;
}

async function readHealth(settings: Settings, channel: Channel): Promise<ChannelHealth> {
  const own = { channelId: channel.id };
  const tried = { ...own, attempts: { gt: 0 } };
  const [open, failed, waiting, timed] = await Promise.all([
    settings.alert.findMany({ where: { ...own, muted: false }, select: { id: true, notice: true } }),
    settings.delivery.findMany({ where: { ...own, status: "failed" }, select: { alertId: true, createdAt: true } }),
    settings.delivery.findMany({ where: { ...own, status: "pending" }, select: { attempts: true, result: true } }),
    settings.delivery.findFirst({
      where: { ...own, triedAt: { not: null } },
      orderBy: [{ triedAt: "desc" }, { id: "desc" }],
    }),
  ]);
  // 0.1.0 kept no time of an attempt.
  const last = timed ?? (await settings.delivery.findFirst({ where: tried, orderBy: { id: "desc" } }));
  const failures = new Set(failed.map(({ alertId, createdAt }) => `${alertId} ${createdAt.toISOString()}`));
  const stuck = waiting.filter(({ attempts }) => attempts > 0);
  const fault = channel.fault ?? stuck[0]?.result ?? (last && last.status !== "delivered" ? last.result : null);
  return {
    ...describeChannel(channel),
    open_alerts: open.length,
    missed_alerts: open.filter((alert) => failures.has(`${alert.id} ${noticeOf(alert).at}`)).length,
    pending: waiting.length,
    stuck: stuck.length,
    last: last && deliveryListing(last, channel.restsUntil),
    failing: fault !== null,
    fault,
  };
}

export async function channelHealth(settings: Settings): Promise<ChannelHealth[]> {
  const channels = await settings.channel.findMany({ orderBy: [{ createdAt: "asc" }, { id: "asc" }] });
  return Promise.all(channels.map((channel) => readHealth(settings, channel)));
}
