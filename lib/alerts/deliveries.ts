import { Failure } from "@/lib/failure";
import type { Channel, Delivery, Prisma } from "@/lib/settings/generated/client";
import type { Settings } from "@/lib/settings/settings";
import { DAY, iso } from "@/lib/time/units";
import type { ChannelType } from "./channel-types";
import {
  type AlertEvent,
  type AlertSeverity,
  DAMAGE_KIND,
  type Ending,
  type Notice,
  noticeOf,
  type Worsening,
} from "./notice";

export const DELIVERY_STATUSES = ["pending", "delivered", "failed", "cancelled"] as const;
export type DeliveryStatus = (typeof DELIVERY_STATUSES)[number];

/** Long enough for any postmortem that has yet to be frozen. */
const KEPT_FOR = 400 * DAY;

export const HIGHEST_ID = 2 ** 31 - 1;

export interface DeliveryListing {
  id: number;
  alert_id: string;
  channel: { id: string; name: string; type: ChannelType };
  event: AlertEvent;
  reason: Worsening | Ending | null;
  severity: AlertSeverity;
  /** Of the whole problem. */
  title: string;
  finding: Notice["finding"];
  url: string;
  status: DeliveryStatus;
  attempts: number;
  /** What the last attempt met. */
  result: string | null;
  created_at: string;
  next_attempt_at: string | null;
  delivered_at: string | null;
}

export function newDelivery(channel: Channel, notice: Notice, dueAt: number): Prisma.DeliveryCreateManyInput {
  return {
    alertId: notice.alertId,
    channelId: channel.id,
    channelName: channel.name,
    channelType: channel.type,
    notice: JSON.stringify(notice),
    status: "pending",
    createdAt: new Date(notice.at),
    dueAt: new Date(dueAt),
  };
}

/** `restsUntil` is its channel's, which holds back every message. */
export function deliveryListing(row: Delivery, restsUntil?: Date | null): DeliveryListing {
  const { event, reason = null, severity, problem, finding, url } = noticeOf(row);
  return {
    id: row.id,
    alert_id: row.alertId,
    channel: { id: row.channelId, name: row.channelName, type: row.channelType as ChannelType },
    event,
    reason,
    severity,
    title: problem?.title ?? finding.title,
    finding,
    url,
    status: row.status as DeliveryStatus,
    attempts: row.attempts,
    result: row.result,
    created_at: row.createdAt.toISOString(),
    next_attempt_at: row.status === "pending" ? iso(Math.max(Number(row.dueAt), Number(restsUntil ?? 0))) : null,
    delivered_at: row.deliveredAt?.toISOString() ?? null,
  };
}

/** The alerts about damage that a channel has been sent, and that have not resolved. They have no row among the alerts. */
export async function openDamageNotices(settings: Settings, channelId: string): Promise<Notice[]> {
  const rows = await settings.delivery.findMany({
    where: { channelId, alertId: { startsWith: DAMAGE_KIND } },
    orderBy: { id: "asc" },
  });
  const latest = new Map(rows.map((row) => [row.alertId, noticeOf(row)]));
  return [...latest.values()].filter(({ event }) => event !== "resolved");
}

export interface DeliverySearch {
  channel?: string;
  status?: DeliveryStatus;
  cursor?: number;
  limit: number;
}

/** Newest first. Pass `next` as `cursor` for older ones. */
export async function listDeliveries(
  settings: Settings,
  { channel, status, cursor, limit }: DeliverySearch,
): Promise<{ deliveries: DeliveryListing[]; next: number | null }> {
  const where = { channelId: channel, status, id: { lt: cursor } };
  const rows = await settings.delivery.findMany({ where, orderBy: { id: "desc" }, take: limit + 1 });
  const channels = await settings.channel.findMany({ select: { id: true, restsUntil: true } });
  const rests = new Map(channels.map(({ id, restsUntil }) => [id, restsUntil]));
  const deliveries = rows.slice(0, limit).map((row) => deliveryListing(row, rests.get(row.channelId)));
  return { deliveries, next: rows.length > limit ? (deliveries.at(-1)?.id ?? null) : null };
}

/** The ids of the failed ones that a later message follows. Sent again, one could reopen an alert that has resolved. */
export async function findReplaced(settings: Settings, deliveries: readonly DeliveryListing[]): Promise<Set<number>> {
  const failed = deliveries.filter(({ status }) => status === "failed");
  const where = { alertId: { in: failed.map(({ alert_id }) => alert_id) } };
  const rows = await settings.delivery.findMany({ where, select: { id: true, alertId: true }, orderBy: { id: "asc" } });
  const latest = new Map(rows.map(({ id, alertId }) => [alertId, id]));
  return new Set(failed.filter(({ id, alert_id }) => latest.get(alert_id) !== id).map(({ id }) => id));
}

/** Gives a failed delivery one more attempt, or brings a waiting one forward, whatever wait the receiver asked for. */
export async function retryDelivery(settings: Settings, id: number): Promise<DeliveryListing> {
  const row =
    Number.isInteger(id) && Math.abs(id) <= HIGHEST_ID && (await settings.delivery.findUnique({ where: { id } }));
  if (!row) throw new Failure(404, "There is no such delivery.");
  const refuse = (why: string): Failure => new Failure(409, `It cannot be sent again: ${why}.`);
  if (noticeOf(row).event === "test") throw refuse("it was a test, so send a new one");
  if (!(await settings.channel.count({ where: { id: row.channelId } }))) throw refuse("its channel was removed");
  if ((await findReplaced(settings, [deliveryListing(row)])).has(id)) {
    throw refuse("a later message about the same problem has replaced it");
  }
  if (row.status !== "failed" && row.status !== "pending") throw refuse(`it was ${row.status}`);
  const due = { status: "pending", dueAt: new Date() };
  await settings.$transaction([
    settings.channel.updateMany({ where: { id: row.channelId }, data: { restsUntil: null } }),
    settings.delivery.updateMany({ where: { id, status: "failed" }, data: due }),
    // Earlier messages about its problem go first, so they must not wait either.
    settings.delivery.updateMany({ where: { alertId: row.alertId, id: { lte: id }, status: "pending" }, data: due }),
  ]);
  return deliveryListing({ ...row, ...due });
}

export async function forgetOldDeliveries(settings: Settings, now: number): Promise<void> {
  await settings.delivery.deleteMany({ where: { createdAt: { lt: new Date(now - KEPT_FOR) } } });
}
