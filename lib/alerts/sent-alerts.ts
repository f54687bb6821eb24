import type { Selection } from "@/lib/queries/dataset";
import type { Filters } from "@/lib/records/dimensions";
import type { Settings } from "@/lib/settings/settings";
import type { Span } from "@/lib/time/units";
import { type AlertEvent, type AlertSeverity, type Notice, noticeOf, TEST_KIND } from "./notice";
import { mayShareTurns } from "./scope";

/** One message that reached one channel. Times are in epoch milliseconds. */
export interface SentAlert {
  alertId: string;
  /** When it arrived. */
  at: number;
  queuedAt: number;
  event: Exclude<AlertEvent, "test">;
  reason: Notice["reason"];
  severity: AlertSeverity;
  title: string;
  /** Its name then. */
  channel: string;
  /** All that its alert has covered, also those that joined it after this message. */
  findingIds: string[];
  /** Those that the message named. */
  places: Filters[];
}

function listFindings({ findingIds, finding, related }: Notice): string[] {
  return findingIds ?? [finding, ...related].map(({ id }) => id);
}

/** The messages that were queued or arrived within a span, in order of arrival. */
async function readArrivals(settings: Settings, { from, to }: Span): Promise<SentAlert[]> {
  const within = { gte: new Date(from), lt: new Date(to) };
  const rows = await settings.delivery.findMany({
    where: { OR: [{ deliveredAt: within }, { createdAt: within, deliveredAt: { not: null } }] },
    orderBy: [{ deliveredAt: "asc" }, { id: "asc" }],
  });
  const alertIds = { in: [...new Set(rows.map(({ alertId }) => alertId))] };
  const [open, messages] = await Promise.all([
    settings.alert.findMany({ where: { id: alertIds }, select: { id: true, findingIds: true } }),
    settings.delivery.findMany({ where: { alertId: alertIds }, select: { alertId: true, notice: true } }),
  ]);
  const covered = new Map(open.map(({ id, findingIds }) => [id, findingIds as string[]]));
  for (const row of messages) {
    covered.set(row.alertId, [...new Set([...(covered.get(row.alertId) ?? []), ...listFindings(noticeOf(row))])]);
  }
  return rows.flatMap((row) => {
    const { alertId, event, reason, severity, problem, finding, related } = noticeOf(row);
    if (event === "test" || finding.kind === TEST_KIND) return [];
    return {
      alertId,
      at: Number(row.deliveredAt),
      queuedAt: Number(row.createdAt),
      event,
      reason,
      severity,
      title: problem?.title ?? finding.title,
      channel: row.channelName,
      findingIds: covered.get(alertId) ?? [],
      places: [finding, ...related].map(({ place }) => place),
    };
  });
}

function isAbout(findingIds: readonly string[]): (alert: SentAlert) => boolean {
  const wanted = new Set(findingIds);
  return (alert) => alert.findingIds.some((id) => wanted.has(id));
}

/** Who was told of these findings within a span, oldest first. */
export async function readAlertHistory(
  settings: Settings,
  findingIds: readonly string[],
  span: Span,
): Promise<SentAlert[]> {
  return (await readArrivals(settings, span)).filter(isAbout(findingIds));
}

/** The same, with the messages that name a place of the selection: their findings may have been judged away since. */
export async function readAlertsAround(
  settings: Settings,
  findingIds: readonly string[],
  selection: Selection,
): Promise<SentAlert[]> {
  const isKnown = isAbout(findingIds);
  return (await readArrivals(settings, selection)).filter(
    (alert) => isKnown(alert) || alert.places.some((place) => mayShareTurns(selection.filters, place)),
  );
}
