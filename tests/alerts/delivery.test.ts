import { expect, test } from "vitest";
import { channelHealth } from "@/lib/alerts/channel-health";
import { findChannel, removeChannel } from "@/lib/alerts/channels";
import { forgetOldDeliveries, listDeliveries, newDelivery, retryDelivery } from "@/lib/alerts/deliveries";
import { ALERT_JOBS } from "@/lib/alerts/jobs";
import { backOff } from "@/lib/alerts/send";
import { sendTest } from "@/lib/alerts/send-test";
import { DAY, iso, SECOND } from "@/lib/time/units";
import { openTestApp } from "../support/app";
import { freePort } from "../support/server";
import { channelFor, listening, noticeWith, ROUTING_KEY, sendAll } from "./rig";

const app = await openTestApp();

async function queue({ id }, changes = {}) {
  const data = newDelivery(await findChannel(app.settings, id), noticeWith({ alertId: id, ...changes }), Date.now());
  return (await app.settings.delivery.create({ data })).id;
}

const listed = async ({ id }) => (await listDeliveries(app.settings, { channel: id, limit: 50 })).deliveries;
const waitOf = (delivery) => Date.parse(delivery.next_attempt_at) - Date.now();
const fallDue = ({ id }) => app.settings.delivery.updateMany({ where: { channelId: id }, data: { dueAt: new Date() } });

test("the waits double up to ten minutes", () => {
  expect([1, 2, 3, 7, 8, 5000].map((attempts) => backOff(attempts) / SECOND)).toEqual([5, 10, 20, 320, 600, 600]);
});

test("a failure is tried again after its wait, as the same message", async () => {
  const hook = await listening(app);
  hook.next.push({ status: 503 }, { status: 500 });
  await queue(hook.channel);
  await sendAll(app);
  await sendAll(app);
  expect(await listed(hook.channel)).toMatchObject([{ status: "pending", attempts: 1, result: "HTTP 503" }]);
  expect(await channelHealth(app.settings)).toMatchObject([{ failing: true, pending: 1 }]);

  await fallDue(hook.channel);
  await sendAll(app);
  expect(waitOf((await listed(hook.channel))[0])).toBeGreaterThan(5 * SECOND);
  await fallDue(hook.channel);
  await sendAll(app);
  expect(await listed(hook.channel)).toMatchObject([{ status: "delivered", attempts: 3, result: "HTTP 200" }]);
  expect(await channelHealth(app.settings)).toMatchObject([{ failing: false, pending: 0 }]);
  expect(new Set(hook.received.map(({ headers, text }) => headers["webhook-id"] + text)).size).toBe(1);
});

test("Retry-After rests the whole channel", async () => {
  const hook = await listening(app);
  hook.next.push({ status: 429, headers: { "retry-after": "120" } });
  await queue(hook.channel);
  await queue(hook.channel, { alertId: "another" });
  await sendAll(app);
  await sendAll(app);
  expect(hook.received).toHaveLength(1);
  expect(waitOf((await listed(hook.channel))[1])).toBeGreaterThan(100 * SECOND);
});

const RESTING = { status: 429, headers: { "retry-after": "900" } };
const health = async () => (await channelHealth(app.settings))[0];

test("a retry by hand ends the rest, and takes along what must go before it", async () => {
  const hook = await listening(app);
  hook.next.push(RESTING);
  await queue(hook.channel);
  const second = await queue(hook.channel, { event: "resolved" });
  await sendAll(app);
  for (const delivery of await listed(hook.channel)) expect(waitOf(delivery)).toBeGreaterThan(800 * SECOND);
  await retryDelivery(app.settings, second);
  await sendAll(app);
  expect(hook.bodies().map(({ event }) => event)).toEqual(["firing", "firing", "resolved"]);
  expect(await health()).toMatchObject({ failing: false, fault: null, pending: 0, stuck: 0 });
});

test("a test that gets through hides no waiting alert, and one that fails hides no later success", async () => {
  const hook = await listening(app);
  hook.next.push(RESTING, {}, { status: 404 });
  const id = await queue(hook.channel);
  await sendAll(app);
  await sendTest(app, hook.channel.id);
  expect(await health()).toMatchObject({ failing: true, fault: "HTTP 429", stuck: 1, last: { status: "delivered" } });
  await sendTest(app, hook.channel.id);
  expect(await health()).toMatchObject({ failing: true, fault: "HTTP 404" });
  await retryDelivery(app.settings, id);
  await sendAll(app);
  expect(await health()).toMatchObject({ failing: false, fault: null, last: { id, status: "delivered" } });
});

test("a channel is failing when only its reminders are refused", async () => {
  const hook = await listening(app, { type: "alertmanager" });
  const { id } = hook.channel;
  await queue(hook.channel);
  await app.settings.alert.create({
    data: { id, channelId: id, findingIds: [], muted: false, notice: JSON.stringify(noticeWith()) },
  });
  for (const [status, fault] of [
    [200, null],
    [502, "HTTP 502"],
    [200, null],
  ] as const) {
    hook.usual = { status };
    await app.settings.channel.update({ where: { id }, data: { remindedAt: new Date(0) } });
    await sendAll(app);
    expect(await health()).toMatchObject({ failing: fault !== null, fault });
  }
});

test("a resolution never overtakes its alert, but other alerts do", async () => {
  const hook = await listening(app);
  hook.next.push({ status: 502 });
  await queue(hook.channel, { alertId: "stuck" });
  await queue(hook.channel, { alertId: "stuck", event: "resolved" });
  await queue(hook.channel, { alertId: "free" });
  await sendAll(app);
  await fallDue(hook.channel);
  await sendAll(app);
  const order = hook.bodies().map((body) => `${body.alert_id} ${body.state}`);
  expect(order).toEqual(["stuck firing", "free firing", "stuck firing", "stuck resolved"]);
});

test("a refusal fails at once, and can be retried by hand until a later message replaces it", async () => {
  const hook = await listening(app, {}, { status: 404 });
  const id = await queue(hook.channel);
  await sendAll(app);
  expect(await listed(hook.channel)).toMatchObject([{ status: "failed", attempts: 1, next_attempt_at: null }]);
  await retryDelivery(app.settings, id);
  await sendAll(app);
  expect(await listed(hook.channel)).toMatchObject([{ status: "failed", attempts: 2 }]);

  hook.usual = {};
  const later = await queue(hook.channel, { event: "resolved" });
  await sendAll(app);
  await expect(retryDelivery(app.settings, id)).rejects.toThrow(/later message/);
  await expect(retryDelivery(app.settings, later)).rejects.toThrow(/was delivered/);
});

test("a receiver that is down for a day is given up on", async () => {
  const channel = await channelFor(app, { type: "webhook", url: `http://127.0.0.1:${await freePort()}/` });
  await queue(channel, { at: iso(Date.now() - DAY) });
  await sendAll(app);
  expect(await listed(channel)).toMatchObject([{ status: "failed", result: "The connection was refused" }]);
});

test("a redirect is not followed", async () => {
  const elsewhere = await listening(app);
  const hook = await listening(app, {}, { status: 307, headers: { location: elsewhere.url } });
  const result = expect.stringMatching(/307: redirects are not followed/);
  expect(await sendTest(app, hook.channel.id)).toMatchObject({ status: "failed", result });
  expect(elsewhere.received).toEqual([]);
});

test("a receiver that hangs holds up no other channel, and a stop waits for it", async () => {
  let answer = (_?: unknown) => {};
  const slow = await listening(app, {}, { after: new Promise((resolve) => (answer = resolve)) });
  const quick = await listening(app);
  const job = ALERT_JOBS.find(({ name }) => name === "send alerts");
  await queue(slow.channel);
  await job?.run(app, new AbortController().signal);
  await queue(quick.channel);
  await job?.run(app, new AbortController().signal);
  await expect.poll(() => quick.received.length + slow.received.length, { timeout: 5000 }).toBe(2);
  const stopped = job?.run(app, AbortSignal.abort());
  answer();
  await stopped;
  expect(await listed(slow.channel)).toMatchObject([{ status: "delivered", attempts: 1 }]);
});

test("a claim left by a replica that died is taken over when it runs out", async () => {
  const hook = await listening(app);
  const claimUntil = (time) =>
    app.settings.channel.update({ where: { id: hook.channel.id }, data: { busyUntil: new Date(time) } });
  await queue(hook.channel);
  await claimUntil(Date.now() + 30 * SECOND);
  await sendAll(app);
  expect(hook.received).toHaveLength(0);
  await claimUntil(Date.now());
  await sendAll(app);
  expect(hook.received).toHaveLength(1);
});

test("removing a channel cancels what waits, and keeps the record until it is old", async () => {
  const hook = await listening(app);
  await queue(hook.channel);
  await removeChannel(app.settings, hook.channel.id);
  await forgetOldDeliveries(app.settings, Date.now() + 300 * DAY);
  expect(await listed(hook.channel)).toMatchObject([{ status: "cancelled", channel: { name: "Webhook" } }]);
  await forgetOldDeliveries(app.settings, Date.now() + 401 * DAY);
  expect(await listed(hook.channel)).toEqual([]);
});

test("a login in the URL is sent as basic authentication", async () => {
  const hook = await listening(app);
  const channel = await channelFor(app, { type: "webhook", url: hook.url.replace("//", "//ops:p%40ss@") });
  await sendTest(app, channel.id);
  expect(hook.received[0]?.headers.authorization).toBe(`Basic ${btoa("ops:p@ss")}`);
  expect(JSON.stringify(channel)).not.toMatch(/ops|%40/);
});

const TOKEN = "T0KEN-in-the-path";
const PAGER = { type: "pagerduty", secret: ROUTING_KEY };
const json = JSON.stringify;

test.each([
  [{ type: "slack" }, { body: "ok" }, "delivered", "HTTP 200"],
  [{ type: "slack" }, { status: 410, body: "channel_is_archived" }, "failed", "HTTP 410: channel_is_archived"],
  [{ type: "slack" }, { body: "<html>" }, "failed", "HTTP 200: not Slack's answer; check the URL"],
  [{ type: "feishu" }, { body: json({ code: 0, msg: "success" }) }, "delivered", "HTTP 200"],
  [{ type: "feishu" }, { body: json({ code: 19021, msg: "bad sign" }) }, "failed", "HTTP 200: code 19021 bad sign"],
  [{ type: "feishu" }, { body: json({ code: 11232 }) }, "pending", "HTTP 200: code 11232"],
  [{ type: "feishu" }, { body: json({ code: 11233 }) }, "pending", "HTTP 200: code 11233"],
  [
    { type: "feishu" },
    { status: 400, body: json({ code: 9499, msg: "too many request" }) },
    "pending",
    "HTTP 400: code 9499 too many request",
  ],
  [
    { type: "feishu" },
    { status: 400, body: json({ code: 9499, msg: "Bad Request" }) },
    "failed",
    "HTTP 400: code 9499 Bad Request",
  ],
  [{ type: "feishu" }, { body: json({ code: 9, msg: `no ${TOKEN}` }) }, "failed", "HTTP 200: code 9 no [secret]"],
  [PAGER, { status: 202 }, "delivered", "HTTP 202"],
  [PAGER, { status: 400, body: json({ message: "Bad", errors: [ROUTING_KEY] }) }, "failed", "HTTP 400: Bad; [secret]"],
  [{ type: "webhook" }, { status: 404, body: `Cannot POST /${TOKEN}` }, "failed", "HTTP 404"],
  [{ type: "webhook" }, { status: 204 }, "delivered", "HTTP 204"],
  [{ type: "alertmanager" }, { status: 500, body: "x".repeat(5e6) }, "pending", "HTTP 500"],
])("answer %#, to %o, is read as its service means it", async (input, answer, status, result) => {
  const { channel } = await listening(app, input, answer, `/${TOKEN}`);
  await queue(channel);
  await sendAll(app);
  expect(await listed(channel)).toMatchObject([{ status, result }]);
});

test("a test of PagerDuty closes the alert that it opened", async () => {
  const pager = await listening(app, PAGER, { status: 202 });
  await sendTest(app, pager.channel.id);
  await sendAll(app);
  expect(pager.received).toHaveLength(1);
  await fallDue(pager.channel);
  await sendAll(app);
  const [trigger, resolve] = pager.bodies();
  expect(trigger.payload.severity).toBe("info");
  expect(resolve).toEqual({ event_action: "resolve", dedup_key: trigger.dedup_key, routing_key: ROUTING_KEY });
});
