import { isDeepStrictEqual } from "node:util";
import type { Channel } from "@/lib/settings/generated/client";
import type { Settings } from "@/lib/settings/settings";
import { newDelivery } from "./deliveries";
import type { OpenAlert, Plan } from "./plan";
import { serviceOf } from "./services/list";

/** Prisma's code for an update that matched no row. */
const NO_SUCH_ROW = "P2025";

/** All or nothing, and nothing if another replica has changed the channel's alerts since they were read. */
export async function carryOut(
  settings: Settings,
  channel: Channel,
  before: OpenAlert[],
  plan: Plan,
  now: number,
): Promise<void> {
  const idOf = ({ notice }: OpenAlert): string => notice.alertId;
  const outside = (these: OpenAlert[], those: OpenAlert[]): OpenAlert[] => {
    const byId = new Map(those.map((alert) => [idOf(alert), alert]));
    return these.filter((alert) => !isDeepStrictEqual(alert, byId.get(idOf(alert))));
  };
  const [stale, fresh] = [outside(before, plan.open), outside(plan.open, before)];
  if (stale.length + fresh.length === 0) return;

  const notices = [...plan.notices, ...(serviceOf(channel).keepsAlerts ? plan.quietNotices : [])];
  const silenced = [
    ...fresh.filter(({ muted }) => muted).map(idOf),
    ...plan.quietNotices.map(({ alertId }) => alertId),
  ];
  const rows = fresh.map(({ muted, notice, watch }) => ({
    id: notice.alertId,
    channelId: channel.id,
    findingIds: [...new Set(watch.episodes.map(({ finding }) => finding))],
    muted,
    notice: JSON.stringify(notice),
    watch: JSON.stringify(watch),
  }));
  await settings
    .$transaction([
      settings.channel.update({
        where: { id: channel.id, revision: channel.revision },
        data: { revision: { increment: 1 } },
      }),
      settings.alert.deleteMany({ where: { id: { in: stale.map(idOf) } } }),
      settings.alert.createMany({ data: rows }),
      settings.delivery.updateMany({
        where: { alertId: { in: silenced }, status: "pending" },
        data: { status: "cancelled", result: "The problem was muted" },
      }),
      settings.delivery.createMany({ data: notices.map((notice) => newDelivery(channel, notice, now)) }),
    ])
    .catch((error: { code?: string }) => {
      if (error.code !== NO_SUCH_ROW) throw error;
    });
}
