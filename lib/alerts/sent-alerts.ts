import type { Selection } from "@/lib/queries/dataset";
import type { Settings } from "@/lib/settings/settings";
import { type AlertEvent, type AlertSeverity, noticeOf, TEST_KIND } from "./notice";
import { mayShareTurns } from "./scope";

export interface SentAlert {
  /** When the first channel took it, in epoch milliseconds. */
  at: number;
  event: Exclude<AlertEvent, "test">;
  severity: AlertSeverity;
  findingId: string;
  title: string;
  /** The names of the channels that took it. */
  channels: string[];
}

/** The alerts delivered within a span about turns that its filters may select, oldest first. */
export async function sentAlerts(settings: Settings, { from, to, filters }: Selection): Promise<SentAlert[]> {
  const rows = await settings.delivery.findMany({
    where: { deliveredAt: { gte: new Date(from), lt: new Date(to) } },
    orderBy: [{ deliveredAt: "asc" }, { id: "asc" }],
  });
  const alerts = new Map<string, SentAlert>();
  for (const row of rows) {
    const { event, severity, finding, related, at } = noticeOf(row);
    if (event === "test" || finding.kind === TEST_KIND) continue;
    if (![finding, ...related].some(({ place }) => mayShareTurns(filters, place))) continue;
    const key = `${finding.id} ${event} ${at}`;
    const first = { at: Number(row.deliveredAt), event, severity, findingId: finding.id, title: finding.title };
    const alert = alerts.get(key) ?? { ...first, channels: [] };
    alerts.set(key, { ...alert, channels: [...alert.channels, row.channelName] });
  }
  return [...alerts.values()];
}
