import { isDeepStrictEqual } from "node:util";
import { LIVE_FOR } from "@/lib/findings/finding";
import type { Finding } from "@/lib/findings/types";
import type { Dataset } from "@/lib/queries/dataset";
import { truncation } from "@/lib/queries/truncation";
import { type App, datasetOf, stateOf } from "@/lib/server/app";
import type { Alert, Channel } from "@/lib/settings/generated/client";
import type { Settings } from "@/lib/settings/settings";
import { floorTo, iso, MINUTE, NO_END } from "@/lib/time/units";
import { filterOf } from "./channels";
import { currentProblems, watchedFrom } from "./current-problems";
import { newDelivery } from "./deliveries";
import { noticeOf } from "./notice";
import { GONE_AFTER, type OpenAlert, type Plan, planAlerts, type Situation } from "./plan";
import { serviceOf } from "./services/list";

/** Prisma's code for an update that matched no row. */
const NO_SUCH_ROW = "P2025";

/** When this process last finished a check, or else started to. */
export function lastCheck(app: App): { at: number } {
  return stateOf(app, "alert check", () => ({ at: Date.now() }));
}

function openAlertOf(row: Alert): OpenAlert {
  const missingSince = row.missingSince?.getTime() ?? null;
  return { findingIds: row.findingIds as string[], muted: row.muted, missingSince, notice: noticeOf(row) };
}

/** Over the very range that was judged, so that the page shows what the message said, however late it is opened. */
function linkTo(app: App, finding: Finding, now: number): string {
  const to = floorTo(Math.max(now, Date.parse(finding.last_seen)), MINUTE) + MINUTE;
  return `${app.config.publicUrl}/findings/${finding.id}?from=${iso(watchedFrom(now))}&to=${iso(to)}`;
}

/** The ids of the long-missing alerts whose place has had turns lately. */
async function withTraffic(data: Dataset, alerts: readonly OpenAlert[], now: number): Promise<Set<string>> {
  const ids = new Set<string>();
  for (const { missingSince, notice } of alerts) {
    if (now - (missingSince ?? now) < GONE_AFTER) continue;
    const lately = { from: now - LIVE_FOR, to: NO_END, filters: notice.finding.place };
    const { total } = await truncation(data, lately, { groupBy: ["service"], limit: 1 });
    if (total.turns > 0) ids.add(notice.alertId);
  }
  return ids;
}

/** All or nothing, and nothing if another replica has changed the channel's alerts since they were read. */
async function carryOut(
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
  const rows = fresh.map((alert) => {
    const missingSince = alert.missingSince === null ? null : new Date(alert.missingSince);
    return { ...alert, id: idOf(alert), channelId: channel.id, missingSince, notice: JSON.stringify(alert.notice) };
  });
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

/** Compares the problems with what each channel has been told, and queues the difference. */
export async function checkAlerts(app: App, now: number = Date.now()): Promise<void> {
  // Read before the problems are, so that a slow replica cannot undo a faster one's work with an older view.
  const channels = await app.settings.channel.findMany({ include: { alerts: { orderBy: { id: "asc" } } } });
  if (channels.length > 0) {
    const data = await datasetOf(app);
    const problems = await currentProblems(app.settings, data, now);
    for (const channel of channels) {
      const alerts = channel.alerts.map(openAlertOf);
      const active = await withTraffic(data, alerts, now);
      const situation: Situation = {
        now,
        problems,
        linkTo: (finding) => linkTo(app, finding, now),
        hasTraffic: ({ notice }) => active.has(notice.alertId),
      };
      await carryOut(app.settings, channel, alerts, planAlerts(filterOf(channel), alerts, situation), now);
    }
  }
  lastCheck(app).at = Date.now();
}
