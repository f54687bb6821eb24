import { setTimeout as sleep } from "node:timers/promises";
import { healthOf } from "@/lib/metrics/health";
import type { App } from "@/lib/server/app";
import type { Channel, Delivery, Prisma } from "@/lib/settings/generated/client";
import { DAY, MINUTE, SECOND } from "@/lib/time/units";
import { openDamageNotices } from "./deliveries";
import { type Notice, noticeOf } from "./notice";
import { type Attempt, post, TIMEOUT } from "./post";
import { serviceOf } from "./services/list";
import type { Requests } from "./services/service";

/** How long a claim on a channel lasts. If its holder dies, another replica takes over after this. */
const LEASE = 3 * TIMEOUT;
const FIRST_WAIT = 5 * SECOND;
const LONGEST_WAIT = 10 * MINUTE;
const GIVE_UP_AFTER = DAY;
const REMIND_EVERY = MINUTE;

/** The wait after so many failed attempts. */
export function backOff(attempts: number): number {
  return Math.min(FIRST_WAIT * 2 ** (attempts - 1), LONGEST_WAIT);
}

async function postAndRecord({ settings }: App, channel: Channel, requests: Requests): Promise<Attempt> {
  const made = await post(channel, requests);
  const fault = made.result === "delivered" ? null : made.text;
  await settings.channel.updateMany({ where: { id: channel.id }, data: { fault } });
  return made;
}

export async function attempt(app: App, channel: Channel, notice: Notice): Promise<Attempt> {
  const messageId = `${notice.alertId}-${notice.event}-${Date.parse(notice.at)}`;
  const requests = serviceOf(channel).requests(notice, { secret: channel.secret, messageId, now: Date.now() });
  const made = await postAndRecord(app, channel, requests);
  healthOf(app).sends.inc({ result: made.result });
  return made;
}

/** Each alert's messages go in order, but one that is stuck holds up no other alert. */
async function nextDelivery({ settings }: App, channel: Channel): Promise<Delivery | undefined> {
  const firsts = await settings.delivery.findMany({
    where: { channelId: channel.id, status: "pending" },
    select: { id: true, dueAt: true },
    orderBy: { id: "asc" },
    distinct: ["alertId"],
  });
  const [due] = firsts
    .filter(({ dueAt }) => Number(dueAt) <= Date.now())
    .sort((a, b) => Number(a.dueAt) - Number(b.dueAt));
  return (due && (await settings.delivery.findUnique({ where: { id: due.id } }))) ?? undefined;
}

async function deliver(app: App, channel: Channel, delivery: Delivery): Promise<Attempt> {
  const made = await attempt(app, channel, noticeOf(delivery));
  const [now, attempts] = [Date.now(), delivery.attempts + 1];
  const again = made.result === "retried" && now - Number(delivery.createdAt) < GIVE_UP_AFTER;
  const tried = { attempts, triedAt: new Date(now) };
  if (made.result === "delivered") {
    const done = { ...tried, result: made.text, status: "delivered", deliveredAt: new Date(now) };
    await app.settings.delivery.update({ where: { id: delivery.id }, data: done });
    return made;
  }
  app.log.warn(
    { channel: channel.name, delivery: delivery.id, attempts, result: made.text },
    "An alert was not delivered",
  );
  const dueAt = new Date(now + Math.max(backOff(attempts), made.retryAfter));
  const { id } = delivery;
  const outcome = { result: made.text, dueAt, status: again ? "pending" : "failed" };
  const rest = { restsUntil: made.retryAfter > 0 ? new Date(now + made.retryAfter) : null };
  // All at once, so that whoever sees the failure and retries it also ends the rest.
  await app.settings.$transaction([
    app.settings.channel.updateMany({ where: { id: channel.id }, data: rest }),
    app.settings.delivery.updateMany({ where: { id }, data: tried }),
    // It may have been cancelled meanwhile, and then stays so.
    app.settings.delivery.updateMany({ where: { id, status: "pending" }, data: outcome }),
  ]);
  return made;
}

function isReminderDue(channel: Channel): boolean {
  return serviceOf(channel).reminder !== undefined && Date.now() - Number(channel.remindedAt) >= REMIND_EVERY;
}

/** Repeats the open alerts, which also restores them to a receiver that has restarted. */
async function remind(app: App, channel: Channel): Promise<void> {
  const { settings, log } = app;
  await settings.channel.updateMany({ where: { id: channel.id }, data: { remindedAt: new Date() } });
  const open = await settings.alert.findMany({ where: { channelId: channel.id, muted: false } });
  const untried = await settings.delivery.findMany({
    where: { channelId: channel.id, status: "pending", attempts: 0 },
  });
  const told = [...open.map(noticeOf), ...(await openDamageNotices(settings, channel.id))].filter(
    (notice) => !untried.some(({ alertId }) => alertId === notice.alertId),
  );
  const request = told.length > 0 && serviceOf(channel).reminder?.(told, Date.now());
  const made = request && (await postAndRecord(app, channel, [request]));
  if (made && made.result !== "delivered") log.warn({ channel: channel.name, result: made.text }, "A reminder failed");
}

function freeAt(now: Date): Prisma.ChannelWhereInput {
  return { busyUntil: { lte: now }, OR: [{ restsUntil: null }, { restsUntil: { lte: now } }] };
}

/**
 * Sends a channel's next message, if it has one and no replica is sending to it. Says whether more may be waiting.
 * What to send is read only once the claim is won, so it cannot be something that the last holder sent.
 */
async function sendNext(app: App, channel: Channel): Promise<boolean> {
  const { id } = channel;
  const leaseEnd = new Date(Date.now() + LEASE);
  const [claimed] = await app.settings.channel.updateManyAndReturn({
    where: { id, ...freeAt(new Date()) },
    data: { busyUntil: leaseEnd },
  });
  if (!claimed) return false;
  const reminding = isReminderDue(claimed);
  if (reminding) await remind(app, claimed);
  const delivery = reminding ? undefined : await nextDelivery(app, claimed);
  const made = delivery && (await deliver(app, claimed, delivery));
  if (made) await sleep(serviceOf(channel).pause);
  await app.settings.channel.updateMany({ where: { id, busyUntil: leaseEnd }, data: { busyUntil: new Date() } });
  return reminding || made !== undefined;
}

/** Sends until the channel has nothing due, or must rest. */
export async function drain(app: App, channel: Channel, signal?: AbortSignal): Promise<void> {
  while (!signal?.aborted && (await sendNext(app, channel)));
}

/** The channels that have something to send now. Reads only, so that an idle Turnlog writes nothing. */
export async function channelsWithWork({ settings }: App): Promise<Channel[]> {
  const now = new Date();
  const free = await settings.channel.findMany({
    where: freeAt(now),
    include: { alerts: { where: { muted: false }, select: { id: true }, take: 1 } },
  });
  if (free.length === 0) return [];
  const due = await settings.delivery.groupBy({ by: ["channelId"], where: { status: "pending", dueAt: { lte: now } } });
  const hasWork = await Array.fromAsync(free, async (channel) => {
    if (due.some(({ channelId }) => channelId === channel.id)) return true;
    if (!isReminderDue(channel)) return false;
    return channel.alerts.length > 0 || (await openDamageNotices(settings, channel.id)).length > 0;
  });
  return free.filter((_, index) => hasWork[index]);
}
