import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { demoRecords } from "@/lib/demo/demo-records";
import { DAY } from "@/lib/time/units";
import { rounded } from "../data/figures";
import { startCommand } from "../support/command";
import { cookiesOf, joinAs, PASSWORD, postForm } from "../support/people";
import { ADMIN_KEY, TestServer } from "../support/server";
import { newInstall, startStores } from "../support/stores";

const folder = mkdtempSync(join(tmpdir(), "turnlog-test-"));
const stores = await startStores();
afterAll(async () => {
  await stores.close();
  rmSync(folder, { recursive: true });
});

const now = Date.now();
const RANGE = `from=${now - 8 * DAY}&to=${now}`;

async function start(options = {}): Promise<TestServer> {
  const server = await TestServer.start(options);
  onTestFinished(() => server.close());
  return server;
}

async function turnlog(words: string[], url: string, env: Record<string, string>): Promise<void> {
  const run = startCommand(url, words, env);
  expect(await run.exited, run.output).toBe(0);
}

async function figuresOf(server: TestServer) {
  const reads = ["truncation", "cost", "windows", "turns", "sessions", "findings", "explain"];
  return rounded(await Promise.all(reads.map(async (name) => [name, await server.read(name, RANGE)])));
}

test("backup and restore move an embedded install onto two shards and PostgreSQL", async () => {
  const embedded = await start();
  const records = [...demoRecords(now, 1)].filter((record, index) => record.type || index % 80 === 0);
  await embedded.send(records);
  await embedded.write("PUT", "prices", { model: "gpt-4o", input: 1.25, output: 7.5 });
  const { key } = await embedded.write("POST", "keys", { name: "reader", role: "read" });
  const { cookie } = await joinAs(embedded, "viewer");
  const figures = await figuresOf(embedded);
  expect(Object.fromEntries(figures).truncation.total.turns).toBeGreaterThan(1000);

  const file = join(folder, "backup.tar");
  const install = await newInstall(stores.addresses);
  await turnlog(["backup", file], embedded.url, { TURNLOG_KEY: ADMIN_KEY });
  await embedded.stop();
  await turnlog(["restore", file], "", { ...install, TURNLOG_DATA_DIR: join(file, "no folder") });

  const [one, other] = await Promise.all([start({ env: install }), start({ env: install })]);
  expect(await figuresOf(one)).toEqual(figures);
  expect((await other.request("/api/v1/cost", { key })).status).toBe(200);
  const statusAs = async (cookie) => (await other.request("/api/v1/prices", { key: null, headers: { cookie } })).status;
  const signedIn = await postForm(other, "/sign-in/password", { email: "viewer@example.com", password: PASSWORD });
  expect([await statusAs(cookie), await statusAs(cookiesOf(signedIn))]).toEqual([401, 200]);

  // Each resend must find its restored copy, on whichever shard that went to.
  await other.send(records);
  expect(await figuresOf(other)).toEqual(figures);
});
