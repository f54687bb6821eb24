import { createWriteStream, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { gzipSync } from "node:zlib";
import * as fc from "fast-check";
import { afterAll, beforeEach, expect, test } from "vitest";
import { HEADER, packed, unpacked } from "@/lib/data/backup/archive";
import { verifyBackup } from "@/lib/data/backup/header";
import { restoreBackup } from "@/lib/data/backup/restore";
import { writeBackup } from "@/lib/data/backup/write";
import { refuseHalfRestored, timeOf } from "@/lib/data/milestones";
import { readRetention, saveRetention } from "@/lib/data/retention";
import { Random } from "@/lib/demo/random";
import { Prisma } from "@/lib/settings/generated/client";
import { modelsOf, tableOf } from "@/lib/settings/models";
import { onEachShard } from "@/lib/store/shards";
import { sql } from "@/lib/store/sql";
import { countRows, emptyTable, recordTables } from "@/lib/store/table-list";
import { slicesOf } from "@/lib/store/table-slices";
import { openTestApp } from "../support/app";
import { RandomHistory } from "../support/random-history";
import { sendRecords } from "../support/send-records";
import { emptyStores, figuresOf, turnAt } from "./figures";

const app = await openTestApp();
const { engine } = app.store;
const folder = mkdtempSync(join(tmpdir(), "turnlog-backup-"));
const [FILE, ALTERED] = [join(folder, "backup.tar"), join(folder, "altered.tar")];
const TIME = Date.UTC(2025, 5, 1, 12);

afterAll(() => rmSync(folder, { recursive: true }));
beforeEach(() => emptyStores(app));

async function backUpAndEmpty() {
  await pipeline(await writeBackup(app), createWriteStream(FILE));
  await emptyStores(app);
}

/** The backup with some entries changed, and checksums that match them. */
async function repack(change) {
  async function* entries() {
    for await (const entry of unpacked(FILE)) yield change(entry);
  }
  await pipeline(packed(entries()), createWriteStream(ALTERED));
  return ALTERED;
}

test("every figure comes back, and a resend still counts once", async () => {
  const history = new RandomHistory(new Random(1));
  const some = (length, kind) => Array.from({ length }, () => history[kind]());
  const first = [...some(600, "turn"), ...some(30, "reading"), ...some(30, "startup")];
  const resends = first.slice(0, 150).map((record) => history.resend(record));
  await sendRecords(app, first);
  await sendRecords(app, resends);
  const figures = await figuresOf(app);
  await backUpAndEmpty();
  expect((await restoreBackup(app, FILE)).records).toEqual({ turns: 630, events: 30 });
  expect(await figuresOf(app)).toEqual(figures);
  await sendRecords(app, resends);
  expect(await figuresOf(app)).toEqual(figures);
});

test("every field of every model comes back, but for what signs a browser in, and counters go on from there", async () => {
  const models = modelsOf(app.settings);
  const fieldsOf = (name) => Object.keys(Prisma[`${name}ScalarFieldEnum`]);
  expect(Object.fromEntries(models.map(({ name, fields }) => [name, Object.keys(fields)]))).toEqual(
    Object.fromEntries(Object.keys(Prisma.ModelName).map((name) => [name, fieldsOf(name)])),
  );
  // One value for each type, so that every reference finds its row.
  const values = {
    String: "名 'x'\n\u2028",
    Int: 2,
    BigInt: 2n ** 60n + 1n,
    Float: 0.1 + 0.2,
    Boolean: true,
    DateTime: new Date(TIME + 123),
    Json: { list: [1, null, "2025-06-01T00:00:00.000Z"] },
    Bytes: Uint8Array.of(0, 255),
  };
  for (const model of models) {
    const row = Object.fromEntries(Object.entries(model.fields).map(([field, type]) => [field, values[type]]));
    await tableOf(app.settings, model).createMany({ data: [row] });
  }
  await app.settings.threshold.createMany({
    data: Array.from({ length: 1100 }, (_, n) => ({ name: `t${n}`, value: n })),
  });
  const everything = () =>
    Promise.all(models.map((model) => tableOf(app.settings, model).findMany({ skip: 0, take: 9999 })));
  const before = (await everything()).map((rows, index) => {
    const { name } = models[index];
    if (["Session", "Verification", "SignInAttempt", "Secret"].includes(name)) return [];
    return name === "Account" ? [{ ...rows[0], accessToken: null, refreshToken: null, idToken: null }] : rows;
  });

  await backUpAndEmpty();
  await restoreBackup(app, FILE);
  await app.settings.milestone.delete({ where: { name: "backup" } });
  expect(await everything()).toEqual(before);
  const { id, ...delivery } = await app.settings.delivery.findFirstOrThrow();
  expect((await app.settings.delivery.create({ data: delivery })).id).toBeGreaterThan(id);
});

test("sessions in an earlier release's backup are not restored", async () => {
  await app.settings.credential.create({ data: { kind: "key", hash: "1", role: "admin", name: "kept" } });
  await backUpAndEmpty();
  const rows = ["key", "session", "link"].map((kind) =>
    JSON.stringify({ kind, hash: kind, role: "admin", name: kind }),
  );
  const content = gzipSync(rows.join("\n"));
  await restoreBackup(
    app,
    await repack((entry) => (entry.name.includes("Credential") ? { ...entry, content } : entry)),
  );
  expect(await app.settings.credential.findMany()).toMatchObject([{ kind: "key" }]);
});

test("slices hold each row once, though rows crowd into one instant and are resent and merged meanwhile", async () => {
  const turns = Array.from({ length: 900 }, (_, n) => turnAt(TIME + (n < 400 ? 0 : n ** 3), n));
  await sendRecords(app, turns);
  const slices = [];
  const table = (await recordTables(engine)).find(({ name }) => name === "turns");
  for await (const slice of slicesOf(engine, table, 150)) {
    slices.push(slice);
    await sendRecords(app, turns.slice(0, 20));
    if (slices.length === 2) await onEachShard(engine, sql`OPTIMIZE TABLE turns FINAL`);
  }
  const sizes = [];
  const seen = [];
  for (const slice of slices) {
    await emptyTable(engine, "turns");
    await engine.insert("turns", slice, "Parquet");
    const { data } = await engine.query(sql`SELECT id FROM turns`);
    sizes.push(data.length);
    seen.push(...data.map(({ id }) => id));
  }
  expect(seen.sort()).toEqual(turns.map(({ id }) => id).sort());
  expect(Math.max(...sizes)).toBeLessThan(200);
});

test("stores that hold a record or a setting are refused and left alone", async () => {
  await backUpAndEmpty();
  await sendRecords(app, [turnAt(TIME, 1)]);
  await expect(restoreBackup(app, FILE)).rejects.toThrow("not empty: they hold 1 row in turns");
  expect(await countRows(engine, "turns")).toBe(1);
  await emptyStores(app);
  await app.settings.threshold.create({ data: { name: "t", value: 1 } });
  await expect(restoreBackup(app, FILE)).rejects.toThrow("not empty: they hold 1 row in Threshold");
  await refuseHalfRestored(app.settings);
});

test("a backup from a newer release, or with a column that this one lacks, is refused", async () => {
  await backUpAndEmpty();
  const withHeader = (change) =>
    repack(({ name, content }) => {
      if (name !== HEADER) return { name, content };
      return { name, content: Buffer.from(JSON.stringify({ ...JSON.parse(content.toString()), ...change })) };
    });
  const refusals = [
    [{ release: "10.0.0" }, "written by a newer Turnlog (10.0.0;"],
    [{ format: 3, records: "in another form" }, "written by a newer Turnlog"],
    [{ records: { turns: ["ts", "mood"] } }, "holds turns.mood, which this Turnlog does not know"],
    [{ settings: { Team: ["id"] } }, "holds Team.id"],
  ];
  for (const [change, message] of refusals)
    await expect(restoreBackup(app, await withHeader(change))).rejects.toThrow(message);
  expect((await restoreBackup(app, await withHeader({ release: "0.0.9" }))).header.release).toBe("0.0.9");
});

test("a cut, damaged or foreign file is refused before anything is written", async () => {
  await sendRecords(app, [turnAt(TIME, 1)]);
  await backUpAndEmpty();
  const whole = readFileSync(FILE);
  const inTurns = whole.indexOf("PAR1") + 50;
  const refusals = [
    [whole.subarray(0, inTurns), "is cut short"],
    [whole.subarray(0, whole.lastIndexOf("SHA256SUMS")), "is cut short"],
    [whole.with(inTurns, whole[inTurns] ^ 1), "records/turns/000000.parquet does not match its checksum"],
    [gzipSync(whole), "is not a Turnlog backup. If it was compressed"],
    ["", "is not a Turnlog backup"],
  ];
  for (const [content, message] of refusals) {
    writeFileSync(ALTERED, content);
    await expect(restoreBackup(app, ALTERED)).rejects.toThrow(message);
  }
  await expect(restoreBackup(app, folder)).rejects.toThrow("There is no file at");
  expect(await countRows(engine, "turns")).toBe(0);
  await refuseHalfRestored(app.settings);
});

test("whatever byte is changed and wherever the file is cut, it is refused or holds the same", async () => {
  await sendRecords(app, [turnAt(TIME, 1)]);
  await backUpAndEmpty();
  const whole = readFileSync(FILE);
  const contents = async (file) => {
    const entries = [];
    for await (const { name, content } of unpacked(file)) entries.push(`${name} ${content.toString("hex")}`);
    return entries;
  };
  const expected = await contents(FILE);
  await fc.assert(
    fc.property(fc.nat(whole.length - 1), fc.nat(255), fc.boolean(), async (at, byte, cut) => {
      writeFileSync(ALTERED, cut ? whole.subarray(0, at) : whole.with(at, byte));
      const error = await verifyBackup(ALTERED).then(
        () => undefined,
        (thrown) => thrown,
      );
      if (error) expect(error.message).toMatch(/is (cut short|damaged|not a Turnlog backup)/);
      else expect(await contents(ALTERED)).toEqual(expected);
    }),
    { seed: 1, numRuns: 400 },
  );
});

test("a restore that stops half-way keeps the server from starting, and can be run again", async () => {
  await sendRecords(app, [turnAt(TIME, 1), { type: "marker", ts: TIME, title: "Release" }]);
  await app.settings.threshold.create({ data: { name: "t", value: 1 } });
  await backUpAndEmpty();
  const failing = await repack((entry) =>
    entry.name.startsWith("records/turns") ? { ...entry, content: Buffer.from("x") } : entry,
  );
  await expect(restoreBackup(app, failing)).rejects.toThrow();
  await expect(refuseHalfRestored(app.settings)).rejects.toThrow("has not finished");
  expect(await restoreBackup(app, FILE)).toMatchObject({
    records: { turns: 1, events: 1 },
    settings: { Threshold: 1 },
  });
  await refuseHalfRestored(app.settings);
});

test("retention comes back switched off, so that an old backup keeps its turns", async () => {
  await saveRetention(app.settings, 7, "admin", TIME);
  await backUpAndEmpty();
  expect((await restoreBackup(app, FILE)).retentionDays).toBe(7);
  expect((await readRetention(app.settings, Date.now())).days).toBeNull();
});

test("a failure on the way ends the stream with an error, short of its checksums", async () => {
  async function* failing() {
    yield { name: HEADER, content: Buffer.from("{}") };
    throw new Error("A shard is down");
  }
  await expect(pipeline(packed(failing()), createWriteStream(ALTERED))).rejects.toThrow("A shard is down");
  await expect(verifyBackup(ALTERED)).rejects.toThrow();
});

test("a download that is given up is not noted as a backup", async () => {
  await sendRecords(
    app,
    Array.from({ length: 20_000 }, (_, n) => turnAt(TIME + n, crypto.randomUUID())),
  );
  for await (const _ of await writeBackup(app)) break;
  await figuresOf(app, Date.now());
  expect(await timeOf(app.settings, "backup")).toBeUndefined();
  await pipeline(await writeBackup(app), createWriteStream(FILE));
  expect(await timeOf(app.settings, "backup")).toBeInstanceOf(Date);
});
