import { connect as connectTo, createServer, type Socket } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { TLSSocket } from "node:tls";
import { afterAll, expect, onTestFinished, test, vi } from "vitest";
import { eraseUser, finishErasures, previewErasure } from "@/lib/data/erasure";
import { closeApp } from "@/lib/server/open-app";
import { RollupBuilder } from "@/lib/store/rollups/builder";
import { connect } from "@/lib/store/servers/connection";
import { deleteRows } from "@/lib/store/shards";
import { sql, textOf } from "@/lib/store/sql";
import { TABLES_LOCK } from "@/lib/store/store";
import { MINUTE } from "@/lib/time/units";
import { openAppWith } from "../support/app";
import { makeCertificate } from "../support/certificate";
import { listenLocally } from "../support/loopback";
import { postgresRows } from "../support/postgres";
import { sendRecords } from "../support/send-records";
import { newInstall, startStores } from "../support/stores";
import { countOf, turns } from "./turns";

const stores = await startStores();
afterAll(stores.close);
const install = await newInstall(stores.addresses);
const certificate = makeCertificate("managed.test");

async function open(changes = {}) {
  const app = await openAppWith({ ...install, ...changes });
  onTestFinished(() => closeApp(app));
  return app;
}

/** The address of PostgreSQL behind a relay, which hands each client to `accept` with a connection of its own. */
async function relayed(accept: (client: Socket, server: Socket) => void): Promise<string> {
  const relay = await listenLocally(
    createServer((client) => {
      const server = connectTo(stores.postgres.port, "127.0.0.1").on("error", () => client.destroy());
      accept(
        client.on("close", () => server.destroy()),
        server,
      );
    }),
  );
  onTestFinished(relay.close);
  return Object.assign(new URL(install.TURNLOG_DATABASE_URL), { port: relay.port }).href;
}

test("every wait on a PostgreSQL that hangs ends, and what is written once it is back is committed", async () => {
  let back = Promise.resolve();
  const TURNLOG_DATABASE_URL = await relayed((client, server) => {
    server.pipe(client);
    client.on("data", (bytes) => back.then(() => server.write(bytes)));
  });
  const { settings, store } = await open({ TURNLOG_DATABASE_URL });
  const hang = Promise.withResolvers<void>();
  const waits = [];
  const transaction = settings.$transaction(
    async (inside) => {
      await Promise.all([settings.price.count(), settings.change.count()]);
      back = hang.promise;
      waits.push(
        settings.price.count(),
        store.locks.hold("any", async () => 0),
        openAppWith({ ...install, TURNLOG_DATABASE_URL }),
      );
      for (const wait of waits) wait.then(undefined, () => undefined);
      await inside.price.count();
    },
    { timeout: MINUTE },
  );
  await expect(transaction).rejects.toThrow(/timeout/);
  expect((await Promise.allSettled(waits)).map(({ status }) => status)).toEqual(["rejected", "rejected", "rejected"]);

  hang.resolve();
  for (const name of ["a", "b", "c"]) await settings.threshold.create({ data: { name, value: 1 } });
  expect(await postgresRows(install.TURNLOG_DATABASE_URL, 'SELECT name FROM "Threshold"')).toHaveLength(3);
});

test("a start outwaits another replica's migration, whatever time limits the role has", async () => {
  const limited = await newInstall(stores.addresses);
  const first = await open(limited);
  const database = new URL(limited.TURNLOG_DATABASE_URL).pathname.slice(1);
  const limits = ["statement_timeout", "lock_timeout", "idle_in_transaction_session_timeout"];
  const statements = limits.map((limit) => `ALTER ROLE turnlog IN DATABASE ${database} SET ${limit} = '2s'`);
  await postgresRows(limited.TURNLOG_DATABASE_URL, statements.join(";"));

  const { locks } = first.store;
  const order = [];
  let second: Promise<unknown>;
  await locks.hold(TABLES_LOCK, async () => {
    await locks.hold("settings", async () => {
      second = open(limited).then(() => order.push("started"));
      await sleep(3000);
    });
    // Longer than any one statement may take.
    await sleep(12_000);
    order.push("migrated");
  });
  await second;
  expect(order).toEqual(["migrated", "started"]);
});

test("a start that loses PostgreSQL while it waits for its turn names PostgreSQL", async () => {
  const url = install.TURNLOG_DATABASE_URL;
  await (await open()).store.locks.hold(TABLES_LOCK, async () => {
    const refusal = openAppWith(install).catch(String);
    const endWaiter = "SELECT pg_terminate_backend(pid) FROM pg_locks WHERE locktype = 'advisory' AND NOT granted";
    await expect.poll(() => postgresRows(url, endWaiter), { timeout: MINUTE }).toHaveLength(1);
    expect(await refusal).toContain("Cannot use PostgreSQL at 127.0.0.1");
  });
});

test("sslmode=require with a private authority says how to give it, and then connects as psql does", async () => {
  const url = await relayed((client, server) =>
    client.once("data", () => {
      client.write("S");
      const secure = new TLSSocket(client, { isServer: true, ...certificate }).on("error", () => client.destroy());
      secure.pipe(server).pipe(secure);
    }),
  );
  const openWith = (options) => open({ TURNLOG_DATABASE_URL: `${url}?${options}` });
  await expect(openWith("sslmode=require")).rejects.toThrow(/self-signed certificate.*Add sslrootcert=FILE/);
  await expect(openWith(`sslmode=verify-full&sslrootcert=${certificate.file}`)).rejects.toThrow(/does not match/);
  expect(await (await openWith(`sslmode=require&sslrootcert=${certificate.file}`)).settings.user.count()).toBe(0);
});

test("a user's id reaches no shard's query log", async () => {
  const app = await open();
  await sendRecords(
    app,
    turns(20).map((turn) => ({ ...turn, user: "forget-me" })),
  );
  expect((await previewErasure(app, { user: "forget-me" })).turns).toBe(20);
  await eraseUser(app, { user: "forget-me" }, "admin");
  await finishErasures(app);
  for (const shard of stores.shards) {
    await shard.sql("SELECT 'an operator'");
    await shard.sql("SYSTEM FLUSH LOGS");
    const logged = (text) =>
      shard.sql(
        `SELECT count() > 0 FROM system.query_log WHERE position(query, unhex('${Buffer.from(text).toString("hex")}'))`,
      );
    expect([await logged("an operator"), await logged("forget-me")]).toEqual(["1", "0"]);
  }
});

test("statements ask a replicated server for its latest rows, and wait for all of its nodes", async () => {
  const { engine } = (await open()).store;
  const asked = sql`SELECT getSetting('select_sequential_consistency') AS reads, getSetting('alter_sync') AS alters`;
  expect((await engine.query(asked)).data).toEqual([{ reads: 1, alters: 2 }]);
  const run = vi.spyOn(engine.cluster.shards[0], "run");
  await deleteRows(engine, "turns", sql`0`);
  expect(textOf(run.mock.calls[0][0])).toContain("mutations_sync = 2");
});

test("the documented grants are enough to start, store, roll up, read and erase", async () => {
  const url = Object.assign(new URL(install.TURNLOG_CLICKHOUSE_URL), { username: "documented", pathname: "turnlog" });
  await expect(connect(url, "system").run(sql`CREATE DATABASE other`)).rejects.toThrow(/Not enough privileges/);
  const app = await open({ ...(await newInstall(stores.addresses)), TURNLOG_CLICKHOUSE_URL: url.href });
  await sendRecords(
    app,
    turns(20).map((turn, index) => ({ ...turn, user: `u${index}` })),
  );
  await new RollupBuilder(app.store).buildAll();
  await eraseUser(app, { user: "u1" }, "admin");
  await finishErasures(app);
  expect(await countOf(app)).toBe(19);
});
