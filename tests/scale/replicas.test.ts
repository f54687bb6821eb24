import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, expect, onTestFinished, test, vi } from "vitest";
import { expectAlertsOutliveCrash } from "../alerts/crash";
import { traffic } from "../alerts/traffic";
import { startCommand } from "../support/command";
import { joinAs } from "../support/people";
import { startReceiver } from "../support/receiver";
import { ndjson, TestServer } from "../support/server";
import { newInstall, startStores } from "../support/stores";
import { turns } from "./turns";

const stores = await startStores();
const install = await newInstall(stores.addresses);
const database = new URL(install.TURNLOG_CLICKHOUSE_URL).pathname.slice(1);

// Nothing can be written under a file, so a replica that wanted a folder would not start.
const dataDir = join(import.meta.filename, "data");
const replicas = await Promise.all([1, 2].map(() => TestServer.start({ env: install, dataDir })));
const [one, other] = replicas;
afterAll(async () => {
  await Promise.all(replicas.map((replica) => replica.close()));
  await stores.close();
});

const PATIENT = { timeout: 60_000, interval: 200 };
const READS = ["truncation", "cost", "windows", "turns", "findings", "sessions", "explain", "values?field=model"];
const PAGES = ["/truncation", "/cost", "/turns"];

/** Tries again after a refusal, as a shipper would. The first answer that is given stands. */
const onceUp = <Answer>(ask: () => Promise<Answer>) => vi.waitFor(ask, PATIENT);
const counts = (service: string) =>
  Promise.all(
    replicas.map(async (replica) => (await onceUp(() => replica.read("truncation", { service }))).total.turns),
  );
const statusOf = async (path: string, replica = one) => (await replica.request(path)).status;

async function pagesWithFigures(): Promise<string[]> {
  const texts = await Promise.all(PAGES.map(async (page) => (await one.request(page)).text()));
  return PAGES.filter((_, index) => texts[index].includes("gpt-4o"));
}

async function expectNoFigures(): Promise<void> {
  const paths = [...READS.map((read) => `/api/v1/${read}`), "/api/v1/turns?format=csv", "/metrics", "/api/health"];
  const answers = await Promise.all(
    paths.map(async (path, index) => [path, await statusOf(path, replicas[index % 2])]),
  );
  expect(answers).toEqual(paths.map((path) => [path, 503]));
}

test("replicas share keys and sessions, and keep nothing of their own", async () => {
  const made = await one.write("POST", "keys", { name: "reader", role: "read" });
  expect((await other.request("/api/v1/cost", { key: made.key })).status).toBe(200);
  const { cookie } = await joinAs(one, "viewer");
  expect((await other.request("/cost", { key: null, headers: { cookie } })).status).toBe(200);
  await one.write("DELETE", `keys/${(await one.read("keys")).keys.find(({ name }) => name === "reader").id}`);
  await expect.poll(async () => (await other.request("/api/v1/cost", { key: made.key })).status, PATIENT).toBe(401);
  expect(existsSync(dataDir)).toBe(false);
});

test.each([
  ["ids and times", {}],
  ["times alone", { id: undefined }],
  ["ids alone", { ts: undefined }],
])("a batch with %s counts once when it is resent to the other replica", async (service, fields) => {
  const batch = turns(500, { service, ...fields });
  await one.send(batch);
  await other.send(batch);
  expect(await counts(service)).toEqual([500, 500]);

  for (let round = 0; round < 5; round++) {
    const raced = turns(100, { service, route: `round ${round}`, ...fields });
    await Promise.all(replicas.map((replica) => replica.send(raced)));
  }
  expect(await counts(service)).toEqual([1000, 1000]);
  for (const shard of stores.shards) {
    const held = await shard.sql(`SELECT count() FROM ${database}_shard.turns FINAL WHERE service = '${service}'`);
    expect(Number(held)).toBeGreaterThan(400);
  }
});

test("an alert is sent once, though both replicas look for it", async () => {
  // Slow to answer, which gives the other replica time to send it too.
  const hook = await startReceiver({
    get after() {
      return sleep(2500);
    },
  });
  onTestFinished(hook.close);
  await one.write("POST", "channels", { type: "webhook", url: hook.url, service: "video" });
  await other.send(traffic("video", "cut", 10, 0));
  await expect.poll(() => hook.received.length, PATIENT).toBeGreaterThan(0);

  const seenAt = Date.now() / 1000;
  for (const replica of replicas) {
    const metrics = async () => (await replica.request("/metrics")).text();
    const checkedAt = async () => Number(/^turnlog_alert_check_timestamp_seconds (.*)/m.exec(await metrics())?.[1]);
    await expect.poll(checkedAt, PATIENT).toBeGreaterThan(seenAt);
  }
  await expect
    .poll(async () => (await other.read("deliveries")).deliveries, PATIENT)
    .toMatchObject([{ status: "delivered", attempts: 1 }]);
  expect(hook.bodies()).toMatchObject([{ state: "firing", finding: { kind: "truncation" } }]);
});

test("a mute and an erasure on one replica show on the other's pages, and in its backup", async () => {
  await one.send([
    ...traffic("shared", "cut", 10, 0, { user: "stays" }),
    ...turns(5, { service: "shared", user: "leaves" }),
  ]);
  const { findings } = await other.read("findings", { service: "shared" });
  const { id } = findings.find(({ kind }) => kind === "truncation");
  await one.write("POST", `findings/${id}/mute`, { reason: "known to the team" });
  await one.write("POST", "erasures", { user: "leaves" });
  await expect.poll(() => counts("shared"), PATIENT).toEqual([400, 400]);

  const show = async (path) => (await other.request(path)).text();
  expect(await show(`/findings/${id}`)).toContain("known to the team");
  for (const page of ["/", "/truncation", "/windows", "/cost", "/sessions", "/turns"]) {
    const html = await show(`${page}?service=shared`);
    expect([page, html.includes("data-verdict"), html.includes("leaves")]).toEqual([page, true, false]);
  }

  const folder = mkdtempSync(join(tmpdir(), "turnlog-replicas-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, "backup.tar"), await (await other.request("/api/v1/backup")).bytes());
  const env = { TURNLOG_DATA_DIR: join(folder, "data") };
  expect(await startCommand("", ["restore", join(folder, "backup.tar")], env).exited).toBe(0);
  const restored = await TestServer.start({ dataDir: env.TURNLOG_DATA_DIR });
  onTestFinished(() => restored.close());
  const { rows } = await restored.read("truncation", { service: "shared", group_by: "user" });
  expect(rows.map(({ group, turns }) => [group.user, turns])).toEqual([["stays", 400]]);
  const muted = (await restored.read("findings", { service: "shared" })).findings.find((each) => each.id === id);
  expect(muted.mute.reason).toBe("known to the team");
});

test("a replica killed during an evaluation loses no alert, and none is sent as a new one", async () => {
  await expectAlertsOutliveCrash(one, other, async () => undefined);
  await one.restart();
});

test.each([1, 0])("a dead shard (%i) gives 503, and then heals with nothing lost or doubled", async (index) => {
  const service = `outage ${index}`;
  const stored = turns(777, { service });
  await onceUp(() => one.send(stored));
  const rolledUp = `SELECT sum(turns) FROM merge('${database}', '_totals$') WHERE service = '${service}'`;
  await expect.poll(async () => Number(await stores.shards[0].sql(rolledUp)), PATIENT).toBeGreaterThan(0);

  // With no id or time, these could not be told from a first half that had been stored.
  const refused = [turns(200, { service }), turns(23, { service, id: undefined, ts: undefined })];
  await stores.shards[index].kill();
  for (const batch of refused) {
    const response = await one.post(ndjson(batch));
    expect([response.status, response.headers.has("retry-after")]).toEqual([503, true]);
  }
  await expectNoFigures();
  expect(await pagesWithFigures()).toEqual([]);

  await stores.shards[index].start();
  expect(await counts(service)).toEqual([777, 777]);
  for (const batch of refused) await onceUp(() => other.send(batch));
  expect(await counts(service)).toEqual([1000, 1000]);
  expect(await pagesWithFigures()).toEqual(PAGES);
  expect(one.output + other.output).not.toMatch(/secret/);
});

test("a shard killed under load never makes a figure short of what was acknowledged", async () => {
  const service = "load";
  let acknowledged = 0;
  let offered = 0;
  let running = true;
  const statuses = new Set<number>();
  async function write(first: number) {
    for (let batches = 0; running && batches < 500; batches++) {
      const body = ndjson(turns(100, { service }));
      offered += 100;
      let attempt = first;
      const post = async () => (await replicas[attempt++ % 2].post(body)).status;
      await expect.poll(post, { ...PATIENT, interval: 50 }).toBe(200);
      acknowledged += 100;
    }
  }
  async function read(replica: TestServer) {
    for (let reads = 0; running && reads < 5000; reads++) {
      const least = acknowledged;
      const response = await replica.request(`/api/v1/truncation?service=${service}`);
      const { total } = await response.json();
      statuses.add(response.status);
      if (response.ok) expect(total.turns).toSatisfy((counted) => counted >= least && counted <= offered);
    }
  }
  async function disturb() {
    for (const shard of stores.shards) {
      const before = acknowledged;
      await expect.poll(() => acknowledged, PATIENT).toBeGreaterThan(before + 300);
      await shard.kill();
      await shard.start();
    }
    running = false;
  }
  await Promise.all([write(0), write(1), ...replicas.map(read), disturb()]);
  expect([...statuses].sort()).toEqual([200, 503]);
  expect(await counts(service)).toEqual([acknowledged, acknowledged]);
});

test("an export that loses a shard halfway breaks off, and does not look whole", async () => {
  const batch = turns(40_000, { service: "export" });
  await onceUp(() => one.send(batch));
  const headers = { "accept-encoding": "identity" };
  const response = await one.request("/api/v1/turns?service=export&format=ndjson", { headers });
  await stores.shards[1].kill();
  expect(response.status).toBe(200);
  await expect(response.text()).rejects.toThrow("terminated");
  await stores.shards[1].start();
  expect(await counts("export")).toEqual([40_000, 40_000]);
});

test("a shard that hangs gives 503 too", async () => {
  const batch = turns(100, { service: "hung" });
  process.kill(stores.shards[1].pid, "SIGSTOP");
  const [response] = await Promise.all([one.post(ndjson(batch)), expectNoFigures()]).finally(() =>
    process.kill(stores.shards[1].pid, "SIGCONT"),
  );
  expect(response.status).toBe(503);
  await onceUp(() => other.send(batch));
  expect(await counts("hung")).toEqual([100, 100]);
});

test.each([[[0]], [[1, 0]]])("shards changed to %j under running replicas give 503", async (shards) => {
  await stores.shards[0].kill();
  await stores.shards[0].start({ shards });
  await expectNoFigures();
  const response = await one.post(ndjson(turns(10)));
  expect(response.status).toBe(503);
  await stores.shards[0].kill();
  await stores.shards[0].start();
  await onceUp(() => one.read("cost"));
});

test("without PostgreSQL no cost is shown at catalogue prices, and the replicas outlive it", async () => {
  await stores.postgres.stop();
  expect(await statusOf("/api/v1/cost")).toBe(503);
  await stores.postgres.resume();
  for (const replica of replicas) await onceUp(() => replica.read("cost"));
  await one.send(turns(10, { service: "afterwards", ts: undefined }));
  expect(await counts("afterwards")).toEqual([10, 10]);
});

test("the lines of one call add up across replicas, even when their clocks differ", async () => {
  const timestamp = new Date().toISOString();
  const message = {
    id: "msg_1",
    type: "message",
    role: "assistant",
    model: "claude-sonnet-4-5",
    usage: { output_tokens: 9 },
  };
  const send = (replica: TestServer, uuid: string) =>
    replica.send(
      [
        {
          type: "assistant",
          uuid,
          sessionId: "s",
          timestamp,
          message: { ...message, content: [{ type: "text", text: "12345" }] },
        },
      ],
      { service: "lines" },
    );
  await Promise.all([send(one, "a"), send(other, "b"), send(one, "c"), send(other, "d")]);
  await stores.shards[0].sql(`INSERT INTO ${database}.turns SETTINGS distributed_foreground_insert = 1
    SELECT * REPLACE (revision + 60000000 AS revision) FROM ${database}.turns FINAL WHERE service = 'lines'`);
  await send(one, "e");
  expect((await other.read("turns", { service: "lines" })).turns).toMatchObject([{ text_length: 25 }]);
});
