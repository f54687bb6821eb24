import type { Settings } from "@/lib/settings/settings";
import { type ChannelListing, listChannels } from "./channels";
import { type DeliveryListing, deliveryListing } from "./deliveries";

export interface ChannelHealth extends ChannelListing {
  /** Problems that it has been told of, and that have neither resolved nor been muted. */
  open_alerts: number;
  pending: number;
  /** The newest message that was tried. */
  last: DeliveryListing | null;
  failing: boolean;
}

export async function channelHealth(settings: Settings): Promise<ChannelHealth[]> {
  const counted = { by: ["channelId" as const], _count: true as const };
  const [channels, open, pending, newest] = await Promise.all([
    listChannels(settings),
    settings.alert.groupBy({ ...counted, where: { muted: false } }),
    settings.delivery.groupBy({ ...counted, where: { status: "pending" } }),
    settings.delivery.groupBy({
      by: ["channelId"],
      where: { attempts: { gt: 0 }, status: { not: "cancelled" } },
      _max: { id: true },
    }),
  ]);
  const tried = await settings.delivery.findMany({
    where: { id: { in: newest.flatMap(({ _max }) => _max.id ?? []) } },
  });
  return channels.map((channel) => {
    const isOwn = ({ channelId }: { channelId: string }): boolean => channelId === channel.id;
    const last = tried.find(isOwn);
    return {
      ...channel,
      open_alerts: open.find(isOwn)?._count ?? 0,
      pending: pending.find(isOwn)?._count ?? 0,
      last: last ? deliveryListing(last) : null,
      failing: last !== undefined && last.status !== "delivered",
    };
  });
}
