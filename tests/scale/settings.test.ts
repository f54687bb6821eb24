import { cpSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, describe, expect, onTestFinished, test } from "vitest";
import { replicaLocks } from "@/lib/server/replica-locks";
import { resumeCounters } from "@/lib/settings/counters";
import { openPostgresSettings } from "@/lib/settings/postgres";
import { openSqliteSettings } from "@/lib/settings/settings";
import { PostgresServer, postgresRows } from "../support/postgres";
import { ROOT } from "../support/server";
import { FACT_QUERIES, factsOfModels } from "./schema-facts";

const MIGRATIONS = join(ROOT, "prisma/migrations");
const scratch = mkdtempSync(join(tmpdir(), "turnlog-test-"));
const postgres = await PostgresServer.start();
afterAll(async () => {
  await postgres.close();
  rmSync(scratch, { recursive: true });
});

let databases = 0;

/** A new database, and what opens it as a release with the given migrations would. */
async function newDatabase(dialect: "sqlite" | "postgres") {
  const name = `settings${databases++}`;
  if (dialect === "postgres") await postgresRows(`${postgres.url}/postgres`, `CREATE DATABASE ${name}`);
  return async (migrations = MIGRATIONS) => {
    const settings = await (dialect === "postgres"
      ? openPostgresSettings(`${postgres.url}/${name}`, migrations)
      : openSqliteSettings(join(scratch, name), migrations));
    onTestFinished(() => settings.$disconnect());
    return settings;
  };
}

function nextRelease(statements: string): string {
  const folder = mkdtempSync(join(scratch, "release-"));
  cpSync(MIGRATIONS, folder, { recursive: true });
  mkdirSync(join(folder, "9999_next"));
  writeFileSync(join(folder, "9999_next/migration.sql"), statements);
  return folder;
}

const ADD_TABLE = `CREATE TABLE "Extra" ("id" TEXT NOT NULL PRIMARY KEY, "REAL" TEXT DEFAULT 'DATETIME');`;

describe.each(["sqlite", "postgres"] as const)("on %s", (dialect) => {
  const factsOf = async (settings) => (await settings.$queryRawUnsafe(FACT_QUERIES[dialect])).map(({ fact }) => fact);

  test("the migrations make exactly the columns, indexes and references of the models", async () => {
    const open = await newDatabase(dialect);
    expect((await factsOf(await open())).sort()).toEqual(factsOfModels(dialect).sort());
  });

  test("a migration that stops halfway leaves nothing behind, and runs again", async () => {
    const open = await newDatabase(dialect);
    await (await open()).threshold.create({ data: { name: "kept", value: 0.1 } });
    await expect(open(nextRelease(`${ADD_TABLE} SELECT * FROM missing;`))).rejects.toThrow(/missing/);
    const settings = await open(nextRelease(`${ADD_TABLE} INSERT INTO "Extra" ("id") VALUES ('a');`));
    expect(await settings.$queryRaw`SELECT * FROM "Extra"`).toEqual([{ id: "a", REAL: "DATETIME" }]);
    expect(await settings.threshold.findMany()).toEqual([{ name: "kept", value: 0.1 }]);
  });

  test("an older release refuses newer settings", async () => {
    const open = await newDatabase(dialect);
    await open(nextRelease(ADD_TABLE));
    await expect(open()).rejects.toThrow("The settings were written by a newer Turnlog. Upgrade to open them.");
  });

  test("times, the order of keys and awkward text from logs are kept", async () => {
    const settings = await (await newDatabase(dialect))();
    const at = new Date("2026-03-29T01:30:00.123Z");
    const filter = { zebra: "中文 \ud83d \0", a: [1.5, null] };
    await settings.channel.create({ data: { name: "nul\0", type: "webhook", url: "", filter, busyUntil: at } });
    const channel = await settings.channel.findFirstOrThrow({ where: { name: "nul\0", busyUntil: at } });
    expect(Object.entries(channel.filter)).toEqual([
      ["zebra", expect.stringContaining("中文")],
      ["a", [1.5, null]],
    ]);
    expect(channel.busyUntil).toEqual(at);
    expect(Math.abs(Number(channel.createdAt) - Date.now())).toBeLessThan(600_000);
  });
});

test("replicas that start together migrate PostgreSQL once", async () => {
  const open = await newDatabase("postgres");
  const release = nextRelease(`${ADD_TABLE} SELECT pg_sleep(0.2); INSERT INTO "Extra" ("id") VALUES (random());`);
  const [settings] = await Promise.all([open(release), open(release), open(release)]);
  expect(await settings.$queryRaw`SELECT id FROM "Extra"`).toHaveLength(1);
});

test("a migration whose connection is cut leaves nothing behind", async () => {
  const open = await newDatabase("postgres");
  const cut = `${ADD_TABLE} SELECT pg_terminate_backend(pg_backend_pid()); SELECT pg_sleep(5);`;
  await expect(open(nextRelease(cut))).rejects.toThrow(/terminat/);
  expect(await (await open(nextRelease(ADD_TABLE))).$queryRaw`SELECT id FROM "Extra"`).toEqual([]);
});

test("new ids follow the restored ones", async () => {
  const settings = await (await newDatabase("postgres"))();
  const names = { alertId: "", channelId: "", channelName: "", channelType: "", status: "" };
  const data = { ...names, notice: "{}", createdAt: new Date(), dueAt: new Date() };
  await resumeCounters(settings);
  await settings.delivery.create({ data: { ...data, id: 41 } });
  await resumeCounters(settings);
  expect(await settings.delivery.create({ data })).toMatchObject({ id: 42 });
});

test("a lock has one holder at a time, and is freed when its work fails", async () => {
  const open = await newDatabase("postgres");
  const [first, second] = [replicaLocks(await open()), replicaLocks(await open())];
  const ran: string[] = [];
  const note = (name: string) => async () => void ran.push(name);
  let waiter: Promise<void> | undefined;
  const failing = first.hold("job", async () => {
    waiter = second.hold("job", note("waiter"));
    await second.unlessHeld("job", note("intruder"));
    await second.unlessHeld("other job", note("other"));
    ran.push("holder");
    throw new Error("failed");
  });
  await expect(failing).rejects.toThrow("failed");
  await waiter;
  expect(ran).toEqual(["other", "holder", "waiter"]);
});
