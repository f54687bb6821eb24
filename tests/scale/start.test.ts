import { execFile } from "node:child_process";
import { afterAll, expect, onTestFinished, test, vi } from "vitest";
import { closeApp } from "@/lib/server/open-app";
import { RollupBuilder } from "@/lib/store/rollups/builder";
import { sweepPieces } from "@/lib/store/rollups/sweep";
import { openServerEngine } from "@/lib/store/servers/server-engine";
import { onEachShard, shardsOf } from "@/lib/store/shards";
import { sql } from "@/lib/store/sql";
import { openStore } from "@/lib/store/store";
import { openAppWith } from "../support/app";
import { CLUSTER } from "../support/clickhouse";
import { sendRecords } from "../support/send-records";
import { COMMAND, freePort } from "../support/server";
import { newInstall, startStores } from "../support/stores";
import { countOf, turns } from "./turns";

const stores = await startStores();
afterAll(stores.close);

async function open(install) {
  const app = await openAppWith(install);
  onTestFinished(() => closeApp(app));
  return app;
}

/** All that the command prints when it does not start. */
async function refusal(install): Promise<string> {
  const env = { ...install, PORT: String(await freePort()) };
  const { code, output } = await new Promise((resolve) =>
    execFile(process.execPath, [COMMAND, "serve"], { env, timeout: 60_000 }, (error, stdout, stderr) =>
      resolve({ code: error?.code, output: stdout + stderr }),
    ),
  );
  expect([code, output]).toEqual([1, expect.stringMatching(/^turnlog: .*\n$/)]);
  expect(output).not.toMatch(/secret/);
  return output;
}

const used = await newInstall(stores.addresses);
const usedApp = await openAppWith(used);
await sendRecords(usedApp, turns(50));
await closeApp(usedApp);

const closedPort = String(await freePort());
const changed = (name: keyof typeof used, parts: Partial<URL>) => ({
  [name]: Object.assign(new URL(used[name]), parts).href,
});

test.each([
  [/PostgreSQL at 127.*ECONNREFUSED/, changed("TURNLOG_DATABASE_URL", { port: closedPort })],
  [/PostgreSQL at 127.*password authentication failed/, changed("TURNLOG_DATABASE_URL", { password: "wrong secret" })],
  [/PostgreSQL at 127.*"absent" does not exist/, changed("TURNLOG_DATABASE_URL", { pathname: "absent" })],
  [/ClickHouse at 127.*ECONNREFUSED/, changed("TURNLOG_CLICKHOUSE_URL", { port: closedPort })],
  [/ClickHouse at 127.*Authentication failed/, changed("TURNLOG_CLICKHOUSE_URL", { password: "wrong%secret" })],
  [/no cluster named absent/, { TURNLOG_CLICKHOUSE_CLUSTER: "absent" }],
  [/has several replicas/, { TURNLOG_CLICKHOUSE_CLUSTER: "mirrored" }],
  [/was shard 2 of 2 and is now shard 1 of 2/, { TURNLOG_CLICKHOUSE_CLUSTER: "reversed" }],
  [/was shard 1 of 2 and is now shard 1 of 1/, { TURNLOG_CLICKHOUSE_CLUSTER: "shrunk" }],
  [/was shard 1 of 2 and is now a single server/, { TURNLOG_CLICKHOUSE_CLUSTER: "" }],
])("the start stops with one line and no password: %s", async (reason, change) => {
  expect(await refusal({ ...used, ...change })).toMatch(reason);
});

test("an older release refuses newer records, even on one shard", async () => {
  const install = await newInstall(stores.addresses);
  await shardsOf((await open(install)).store.engine)[1].run(sql`INSERT INTO migrations SELECT 9999`);
  expect(await refusal(install)).toContain("The records were written by a newer Turnlog. Upgrade to open them.");
});

test("a shard that comes back empty is refused, not filled with empty tables", async () => {
  const install = await newInstall(stores.addresses);
  const app = await open(install);
  await sendRecords(app, turns(50));
  const database = new URL(install.TURNLOG_CLICKHOUSE_URL).pathname.slice(1);
  for (const name of [database, `${database}_shard`]) await stores.shards[1].sql(`DROP DATABASE ${name} SYNC`);
  await expect(countOf(app)).rejects.toThrow(/does not exist/);
  await expect(openAppWith(install)).rejects.toThrow(/shard 2 of 2, .* has lost its data/);
});

test("replicas that start together set up both stores, and may enter by different shards", async () => {
  const install = await newInstall(stores.addresses);
  const other = install.TURNLOG_CLICKHOUSE_URL.replace(stores.shards[0].url, stores.shards[1].url);
  const apps = await Promise.all([open(install), open({ ...install, TURNLOG_CLICKHOUSE_URL: other })]);
  const batch = turns(200);
  for (const app of apps) await sendRecords(app, batch);
  await new RollupBuilder(apps[0].store).buildAll();
  expect(await Promise.all(apps.map((app) => countOf(app)))).toEqual([200, 200]);
});

test("a set-up that is cut off after every single statement still finishes", async () => {
  const install = await newInstall(stores.addresses);
  const engine = await openServerEngine(install.TURNLOG_CLICKHOUSE_URL, CLUSTER);
  onTestFinished(() => engine.close());
  const done = new Set<string>();
  for (const [index, shard] of shardsOf(engine).entries()) {
    const { run } = shard;
    vi.spyOn(shard, "run").mockImplementation(async (statement) => {
      await run(statement);
      const step = `${index} ${Object.getOwnPropertySymbols(statement).map((text) => statement[text])}`;
      if (done.size < done.add(step).size) throw new Error("cut off");
    });
  }
  let attempts = 1;
  const failure = () => openStore(engine).then(() => undefined, String);
  while (attempts < 200 && (await failure()) === "Error: cut off") attempts++;
  expect(attempts).toBe(done.size + 1);

  const app = await open(install);
  await sendRecords(app, turns(200));
  await new RollupBuilder(app.store).buildAll();
  expect(await countOf(app)).toBe(200);
});

test("a new column reaches the whole cluster, and an earlier release's rollups outlive the start", async () => {
  const install = await newInstall(stores.addresses);
  const engine = await openServerEngine(install.TURNLOG_CLICKHOUSE_URL, CLUSTER);
  onTestFinished(() => engine.close());
  await onEachShard(engine, sql`CREATE TABLE rollup_earlier_pieces (at Int64) ENGINE = MergeTree ORDER BY at`);
  await engine.run(sql`SELECT sleep(1)`);
  await open(install);
  await onEachShard(engine, sql`ALTER TABLE turns ADD COLUMN added UInt32`);
  await sendRecords(await open(install), turns(10));
  expect((await engine.query(sql`SELECT DISTINCT added FROM turns`)).data).toEqual([{ added: 0 }]);

  const earlier = async () => (await engine.query(sql`SHOW TABLES LIKE '%earlier%'`)).data;
  expect(await earlier()).toHaveLength(1);
  await sweepPieces(engine, Date.now());
  expect(await earlier()).toHaveLength(0);
});

test("one server needs no cluster", async () => {
  const app = await open({ ...(await newInstall(stores.addresses)), TURNLOG_CLICKHOUSE_CLUSTER: "" });
  expect(await countOf(app)).toBe(0);
  const batch = turns(200);
  await sendRecords(app, batch);
  await new RollupBuilder(app.store).buildAll();
  await sendRecords(app, batch.slice(100));
  expect(await countOf(app)).toBe(200);
});
