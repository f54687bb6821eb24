import type { Settings } from "@/lib/settings/settings";
import { type ChannelListing, listChannels } from "./channels";
import { type DeliveryListing, deliveryListing } from "./deliveries";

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

async function missedAmong(settings: Settings, alertIds: string[]): Promise<{ channelId: string }[]> {
  const latest = await settings.delivery.findMany({
    where: { alertId: { in: alertIds } },
    select: { channelId: true, status: true },
    orderBy: { id: "desc" },
    distinct: ["alertId"],
  });
  return latest.filter(({ status }) => status === "failed");
}

export async function channelHealth(settings: Settings): Promise<ChannelHealth[]> {
  const [channels, open, pending, newest] = await Promise.all([
    listChannels(settings),
    settings.alert.findMany({ where: { muted: false }, select: { id: true, channelId: true } }),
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
  const missed = await missedAmong(
    settings,
    open.map(({ id }) => id),
  );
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
