import { createHmac } from "node:crypto";
import { afterAll, expect, test } from "vitest";
import { startReceiver } from "../support/receiver";
import { INGEST_KEY, TestServer } from "../support/server";
import { expectAlertsOutliveCrash } from "./crash";
import { ROUTING_KEY } from "./rig";
import { traffic } from "./traffic";

const [server, hook] = await Promise.all([TestServer.start(), startReceiver()]);
afterAll(() => Promise.all([server.close(), hook.close()]));

const PATIENT = { timeout: 70_000, interval: 200 };
const call = (method: string, path: string, body?: unknown, key?: string | null) =>
  server.request(`/api/v1/${path}`, { method, body: JSON.stringify(body), key });

test("an alert that could not be delivered survives a crash, and arrives once and signed", async () => {
  const { id, secret } = await server.write("POST", "channels", { type: "webhook", url: hook.url });
  const deliveries = async () => (await server.read("deliveries", { channel: id })).deliveries;
  hook.usual = { status: 503 };
  await server.send(traffic("video", "cut", 10, 0));
  await expect.poll(deliveries, PATIENT).toMatchObject([{ status: "pending", result: "HTTP 503" }]);

  await server.stop("SIGKILL");
  hook.usual = {};
  hook.received.length = 0;
  await server.restart();
  const checkedAt = async () =>
    /^turnlog_alert_check_timestamp_seconds .*/m.exec(await (await server.request("/metrics")).text())?.[0];
  const before = await checkedAt();
  await expect.poll(checkedAt, PATIENT).not.toBe(before);
  await expect.poll(deliveries, PATIENT).toMatchObject([{ status: "delivered" }]);
  expect(hook.bodies()).toMatchObject([{ state: "firing", finding: { kind: "truncation" } }]);

  const metrics = await (await server.request("/metrics")).text();
  expect(metrics).toContain('turnlog_live_findings{kind="truncation",severity="critical"} 1');
  expect(metrics).toContain('turnlog_alert_attempts_total{result="delivered"} 1');

  for (const { headers, text } of hook.received) {
    const signed = `${headers["webhook-id"]}.${headers["webhook-timestamp"]}.${text}`;
    const key = Buffer.from(secret.replace("whsec_", ""), "base64");
    expect(headers["webhook-signature"]).toBe(`v1,${createHmac("sha256", key).update(signed).digest("base64")}`);
    expect(Math.abs(Number(headers["webhook-timestamp"]) - Date.now() / 1000)).toBeLessThan(300);
  }
  await server.write("DELETE", `channels/${id}`);
});

test("a crash during an evaluation loses no alert, and sends none as a new one", async () => {
  await expectAlertsOutliveCrash(server, server, () => server.restart());
});

test("only admins change channels, and no answer, page or log line holds a URL or secret", async () => {
  const { key: reader } = await server.write("POST", "keys", { name: "reader", role: "read" });
  const input = { type: "pagerduty", url: `${hook.url}/private-path?token=private-query`, secret: ROUTING_KEY };
  const made = await server.write("POST", "channels", { ...input, service: "none" });
  const changes = [
    ["POST", "channels", input],
    ["PUT", `channels/${made.id}`, {}],
    ["POST", `channels/${made.id}/test`, {}],
    ["POST", "deliveries/1/retry", {}],
    ["DELETE", `channels/${made.id}`, {}],
  ] as const;
  for (const [method, path, body] of changes) {
    expect((await call(method, path, body, reader)).status).toBe(403);
    expect((await call(method, path, body, null)).status).toBe(401);
  }
  expect((await call("GET", "channels", undefined, INGEST_KEY)).status).toBe(403);
  expect((await call("GET", "deliveries", undefined, reader)).status).toBe(200);
  expect((await call("PUT", `channels/${made.id}`, { url: hook.url })).status).toBe(400);

  hook.usual = { status: 400, body: JSON.stringify({ message: `private-path private-query ${ROUTING_KEY}` }) };
  const answers = [made, await server.write("POST", `channels/${made.id}/test`)];
  answers.push(await server.write("PUT", `channels/${made.id}`, { name: "Pager", service: "none" }));
  answers.push(await server.read("channels"), await server.read("deliveries"));
  const everything = JSON.stringify(answers) + (await (await server.request("/alerts")).text()) + server.output;
  expect(everything).toContain("HTTP 400");
  expect(everything).not.toMatch(new RegExp(`private-|${ROUTING_KEY}`));
});

test.each([
  [{ type: "email" }, /^type: expected one of webhook, slack/],
  [{ type: "slack" }, /^url: expected an address/],
  [{ type: "webhook", url: "ftp://127.0.0.1/" }, /^url: expected an address/],
  [{ type: "alertmanager", url: "nonsense" }, /^url: expected an address/],
  [{ type: "pagerduty", url: hook.url, secret: "short" }, /^secret: .*32 characters/],
  [{ type: "webhook", url: hook.url, secret: "plain" }, /^secret: expected whsec_/],
  [{ type: "webhook", url: hook.url, severity: "info" }, /^severity: /],
  [{ type: "webhook", url: hook.url, env: 5 }, /^env: expected a name/],
  [{ type: "webhook", url: hook.url, services: ["video"] }, /services/],
])("the channel %j is refused with its reason", async (input, message) => {
  const response = await call("POST", "channels", input);
  expect([response.status, (await response.json()).error.message]).toEqual([400, expect.stringMatching(message)]);
});

test("deliveries are paged newest first, and unknown ids and parameters are named", async () => {
  const { id } = await server.write("POST", "channels", { type: "webhook", url: hook.url, service: "none" });
  const sent: number[] = [];
  for (let round = 0; round < 3; round++) sent.unshift((await server.write("POST", `channels/${id}/test`)).id);
  const first = await server.read("deliveries", { channel: id, limit: "2" });
  const second = await server.read("deliveries", { channel: id, limit: "2", cursor: first.next });
  expect([...first.deliveries, ...second.deliveries].map((delivery) => delivery.id)).toEqual(sent);
  expect(second.next).toBeNull();
  for (const path of ["channels/none/test", "deliveries/none/retry", "deliveries/99999999999/retry"]) {
    expect((await call("POST", path)).status).toBe(404);
  }
  for (const query of ["status=lost", "cursor=x", "limit=0", "chanel=1"]) {
    expect((await call("GET", `deliveries?${query}`)).status).toBe(400);
  }
});
