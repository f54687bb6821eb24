import { LIVE_FOR } from "@/lib/findings/finding";
import type { Finding } from "@/lib/findings/types";
import type { Dataset } from "@/lib/queries/dataset";
import { truncation } from "@/lib/queries/truncation";
import { type App, datasetOf, stateOf } from "@/lib/server/app";
import type { Alert } from "@/lib/settings/generated/client";
import { floorTo, iso, MINUTE, NO_END } from "@/lib/time/units";
import { carryOut } from "./carry-out";
import { filterOf } from "./channels";
import { currentProblems, watchedFrom } from "./current-problems";
import { noticeOf } from "./notice";
import { GONE_AFTER, type OpenAlert, planAlerts, type Situation } from "./plan";

/** When this process last finished a check. */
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

/** Compares the problems with what each channel has been told, and queues the difference. */
export async function checkAlerts(app: App, now: number = Date.now()): Promise<void> {
  // Read before the problems are, so that a slow replica cannot undo a faster one's work with an older view.
  const channels = await app.settings.channel.findMany({ include: { alerts: { orderBy: { id: "asc" } } } });
  if (channels.length > 0) {
    const data = await datasetOf(app);
    const problems = await currentProblems(app, data, now);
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
