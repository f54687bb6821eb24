import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { sendTest } from "@/lib/alerts/send-test";
import { openTestApp } from "../support/app";
import { startReceiver } from "../support/receiver";
import { sendRecords } from "../support/send-records";
import { freePort } from "../support/server";
import { channelFor, minutesAgo, sendAll, tick } from "./rig";
import { traffic } from "./traffic";

const app = await openTestApp();
const PATIENT = { timeout: 30_000 };

/** Debian's Alertmanager, which passes each alert on to `notifyUrl`. Answers what stops it. */
async function startAlertmanager(port: number, notifyUrl: string) {
  const folder = mkdtempSync(join(tmpdir(), "turnlog-alertmanager-"));
  const route = { receiver: "test", group_by: ["..."], group_wait: "0s", group_interval: "1s" };
  const receivers = [{ name: "test", webhook_configs: [{ url: notifyUrl }] }];
  writeFileSync(join(folder, "config.yml"), JSON.stringify({ route, receivers }));
  const flags = ["--config.file=config.yml", "--storage.path=data", "--cluster.listen-address="];
  const child = spawn("prometheus-alertmanager", [...flags, `--web.listen-address=127.0.0.1:${port}`], {
    cwd: folder,
    stdio: "ignore",
  });
  await once(child, "spawn");
  const exited = once(child, "exit");
  const stop = async () => {
    child.kill();
    await exited;
    rmSync(folder, { recursive: true, force: true });
  };
  onTestFinished(stop);
  await expect.poll(async () => (await fetch(`http://127.0.0.1:${port}/-/ready`)).status, PATIENT).toBe(200);
  return stop;
}

test("a real Alertmanager follows a problem from warning to resolved, through its own restart", async () => {
  const [port, onCall] = [await freePort(), await startReceiver()];
  onTestFinished(onCall.close);
  const url = `http://127.0.0.1:${port}`;
  const stop = await startAlertmanager(port, onCall.url);
  const channel = await channelFor(app, { type: "alertmanager", url });
  const active = async () => (await fetch(`${url}/api/v2/alerts`)).json();
  const notified = () => onCall.bodies().map(({ status, commonLabels }) => `${status} ${commonLabels.severity}`);
  const place = { env: "生产", model: 'odd "model"' };
  const send = (health, from, to) => sendRecords(app, traffic("video", health, from, to, { ...place, cost_usd: 0.01 }));

  await send("retried", 40, 34);
  await tick(app, minutesAgo(34));
  expect(await active()).toMatchObject([
    {
      labels: { alertname: "turnlog_truncation", severity: "warning", service: "video", route: "chat", ...place },
      annotations: { summary: expect.stringContaining("were cut off"), description: expect.stringContaining("cap") },
      generatorURL: expect.stringContaining("/findings/truncation-"),
    },
  ]);
  await expect.poll(notified, PATIENT).toEqual(["firing warning"]);

  await send("cut", 34, 33.5);
  await tick(app, minutesAgo(33));
  expect(await active()).toMatchObject([{ labels: { severity: "critical" } }]);
  await expect
    .poll(() => notified().sort(), PATIENT)
    .toEqual(["firing critical", "firing warning", "resolved warning"]);

  await stop();
  await startAlertmanager(port, onCall.url);
  await sendAll(app);
  expect(await active()).toEqual([]);
  await app.settings.channel.update({ where: { id: channel.id }, data: { remindedAt: new Date(Date.now() - 60_000) } });
  await sendAll(app);
  expect(await active()).toMatchObject([{ labels: { severity: "critical" } }]);
  await expect.poll(() => notified().length, PATIENT).toBe(4);

  await send("healthy", 33, 0);
  await tick(app);
  expect(await active()).toEqual([]);
  await expect.poll(() => notified().at(-1), PATIENT).toBe("resolved critical");

  expect(await sendTest(app, channel.id)).toMatchObject({ status: "delivered" });
  expect(await active()).toMatchObject([{ labels: { alertname: "turnlog_test" } }]);
});
