import type { Settings } from "@/lib/settings/settings";
import { type ChannelListing, listChannels } from "./channels";
import { type DeliveryListing, deliveryListing } from "./deliveries";
import { noticeOf } from "./notice";

export interface ChannelHealth extends ChannelListing {
  /** Problems that it has been told of, and that have neither resolved nor been muted. */
  open_alerts: number;
  /** Those of them whose latest message failed, and will not be tried again unasked. */
  missed_alerts: number;
  pending: number;
  /** The newest message that was tried. */
  last: DeliveryListing | null;
  failing: boolean;
}

export async function channelHealth(settings: Settings): Promise<ChannelHealth[]> {
  const [channels, open, failed, pending, newest] = await Promise.all([
    listChannels(settings),
    settings.alert.findMany({ where: { muted: false }, select: { id: true, channelId: true, notice: true } }),
    settings.delivery.findMany({ where: { status: "failed" }, select: { alertId: true, createdAt: true } }),
    settings.delivery.groupBy({ by: ["channelId"], where: { status: "pending" }, _count: true }),
    settings.delivery.groupBy({
      by: ["channelId"],
      where: { attempts: { gt: 0 }, status: { not: "cancelled" } },
      _max: { id: true },
    }),
  ]);
  const tried = await settings.delivery.findMany({
    where: { id: { in: newest.flatMap(({ _max }) => _max.id ?? []) } },
  });
  const failures = new Set(failed.map(({ alertId, createdAt }) => `${alertId} ${createdAt.toISOString()}`));
  const missed = open.filter((alert) => failures.has(`${alert.id} ${noticeOf(alert).at}`));
  return channels.map((channel) => {
    const isOwn = ({ channelId }: { channelId: string }): boolean => channelId === channel.id;
    const last = tried.find(isOwn);
    return {
      ...channel,
      open_alerts: open.filter(isOwn).length,
      missed_alerts: missed.filter(isOwn).length,
      pending: pending.find(isOwn)?._count ?? 0,
      last: last ? deliveryListing(last) : null,
      failing: last !== undefined && last.status !== "delivered",
    };
  });
}
