import {
  createWriteStream,
  existsSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  truncateSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { pipeline } from "node:stream/promises";
import { pino } from "pino";
import { afterEach, beforeEach, expect, onTestFinished, test } from "vitest";
import { statusVerdict } from "@/components/data/status-verdict";
import { CHANNEL_INPUT } from "@/lib/alerts/channel-input";
import { addChannel } from "@/lib/alerts/channels";
import { alertOnDamage } from "@/lib/alerts/damage";
import { channelsWithWork, drain } from "@/lib/alerts/send";
import { readableHeader, warnOfDamage } from "@/lib/data/backup/header";
import { writeBackup } from "@/lib/data/backup/write";
import { logDamage, readDamage, setAsideIfCorrupt } from "@/lib/data/damage";
import { readStatus } from "@/lib/data/status";
import { scrape } from "@/lib/metrics/scrape";
import { closeApp } from "@/lib/server/open-app";
import { nameJournalFile } from "@/lib/store/journal-files";
import { RollupBuilder } from "@/lib/store/rollups/builder";
import { sql } from "@/lib/store/sql";
import { DAY, HOUR } from "@/lib/time/units";
import { figuresOf, turnAt } from "../data/figures";
import { openAppWith } from "../support/app";
import { startReceiver } from "../support/receiver";
import { sendRecords } from "../support/send-records";

const NOON = Date.UTC(2025, 2, 10, 12);
let folder: string;
let app: Awaited<ReturnType<typeof openAppWith>>;

beforeEach(async () => {
  folder = mkdtempSync(join(tmpdir(), "turnlog-test-"));
  app = await openAppWith({ TURNLOG_DATA_DIR: folder });
});
afterEach(async () => {
  await closeApp(app);
  rmSync(folder, { recursive: true });
});

const turnsOf = (day, length) => Array.from({ length }, (_, id) => turnAt(NOON + day * DAY + id, `${day}-${id}`));
const halve = (file) => truncateSync(file, statSync(file).size >> 1);
const countTurns = async () => (await figuresOf(app)).truncation.total.turns;

async function partsOf(table) {
  const { data } = await app.store.engine.query(
    sql`SELECT path FROM system.parts WHERE active AND table LIKE ${table} ORDER BY name`,
  );
  return data.map(({ path }) => path);
}

async function restartAfter(harm) {
  await closeApp(app);
  harm();
  // The lock is held until the process ends.
  rmSync(join(folder, "lock"));
  app = await openAppWith({ TURNLOG_DATA_DIR: folder });
}

async function sendAlerts() {
  await alertOnDamage(app, await readDamage(app), Date.now());
  for (const channel of await channelsWithWork(app)) await drain(app, channel);
}

test("a part cut short is named by the log, the status, a metric, an alert and a backup, until it is moved", async () => {
  await sendRecords(app, [...turnsOf(0, 30), ...turnsOf(1, 12)]);
  const receiver = await startReceiver();
  onTestFinished(receiver.close);
  await addChannel(app.settings, CHANNEL_INPUT.parse({ type: "webhook", url: receiver.url, service: "another" }));
  const [part] = await partsOf("turns");
  await restartAfter(() => halve(join(part, "data.bin")));

  const file = join(part, "..", "detached", `broken-on-start_${basename(part)}`);
  const summary = "A damaged file was set aside, and figures lack up to 30 turns of 2025-03-10.";
  const status = await readStatus(app, Date.now());
  expect(status.damage).toEqual([{ file, table: "turns", shard: null, lost: [{ day: "2025-03-10", records: 30 }] }]);
  expect(statusVerdict(status)).toMatchObject({ tone: "critical", title: summary });
  expect([await countTurns(), existsSync(join(file, "data.bin"))]).toEqual([12, true]);

  const lines = [];
  app.log = pino({}, { write: (line) => lines.push(JSON.parse(line).msg) });
  for (const _ of ["first", "again"]) await logDamage(app);
  await pipeline(await writeBackup(app), createWriteStream(join(folder, "backup.tar")));
  await sendAlerts();
  await restartAfter(() => undefined);
  await sendAlerts();
  expect([lines.length, receiver.bodies()]).toMatchObject([1, [{ event: "firing", severity: "critical" }]]);
  const { title, advice } = receiver.bodies()[0].finding;
  const backup = warnOfDamage(await readableHeader(join(folder, "backup.tar")));
  for (const told of [lines[0], status.damage_notice, `${title} ${advice}`, backup]) {
    for (const words of [summary, file, "Send those days' logs again"]) expect(told).toContain(words);
  }
  const metrics = await (await scrape(app, HOUR)).text();
  expect(metrics).toContain("turnlog_damaged_files 1\n");
  expect(metrics).toContain(`turnlog_damaged_records{file="${file}",table="turns",day="2025-03-10"} 30\n`);

  await sendRecords(app, [...turnsOf(0, 30), ...turnsOf(1, 12)]);
  renameSync(file, join(folder, "kept"));
  await sendAlerts();
  expect([await countTurns(), await readDamage(app)]).toEqual([42, []]);
  const [fired, resolved] = receiver.bodies();
  expect(resolved).toMatchObject({ event: "resolved", alert_id: fired.alert_id });
});

test("an emptied journal file still says what it held, and Alertmanager is reminded of it", async () => {
  const name = nameJournalFile(
    "turns",
    Buffer.from("rows"),
    new Map([
      [20_158, 3],
      [20_157, 40],
    ]),
  );
  await restartAfter(() => writeFileSync(join(folder, "journal", name), ""));
  const lost = [
    { day: "2025-03-10", records: 40 },
    { day: "2025-03-11", records: 3 },
  ];
  expect(await readDamage(app)).toEqual([{ file: join(folder, "damaged", name), table: "turns", shard: null, lost }]);

  const receiver = await startReceiver();
  onTestFinished(receiver.close);
  await addChannel(app.settings, CHANNEL_INPUT.parse({ type: "alertmanager", url: receiver.url }));
  await sendAlerts();
  await app.settings.channel.updateMany({ data: { remindedAt: new Date(0) } });
  await sendAlerts();
  const labels = { alertname: "turnlog_store_damaged", severity: "critical" };
  expect(receiver.bodies()).toMatchObject([[{ labels }], [{ labels }]]);
});

test("the engine starts with over a hundred damaged parts, and a count that is lost too is unknown", async () => {
  await sendRecords(
    app,
    Array.from({ length: 103 }, (_, day) => turnsOf(day, 1)[0]),
  );
  const [whole, ...parts] = await partsOf("turns");
  await restartAfter(() => {
    for (const part of parts) for (const name of ["data.bin", "count.txt"]) truncateSync(join(part, name));
  });
  const { damage, damage_notice } = await readStatus(app, Date.now());
  expect([damage.length, await partsOf("turns")]).toEqual([102, [whole]]);
  expect(damage_notice).toContain(
    "102 damaged files were set aside, and figures lack an unknown number of turns of 2025-03-11",
  );
});

test("a part of the right size and the wrong bytes is set aside once a read has failed on it", async () => {
  await sendRecords(app, [...turnsOf(0, 30), ...turnsOf(1, 12)]);
  const [part] = await partsOf("turns");
  const data = join(part, "data.bin");
  await restartAfter(() => writeFileSync(data, readFileSync(data).fill(0, 30)));
  await expect(countTurns()).rejects.toThrow();
  await setAsideIfCorrupt(app);
  expect(await countTurns()).toBe(12);
  expect(await readDamage(app)).toMatchObject([{ lost: [{ day: "2025-03-10", records: 30 }] }]);
  expect(readdirSync(join(part, "..", "detached"))).toEqual([basename(part)]);
});

test("damaged rollups and projections change no figure, and raise no alert", async () => {
  await sendRecords(app, [...turnsOf(0, 30), ...turnsOf(1, 12)]);
  await new RollupBuilder(app.store).buildAll();
  const [before, rollups, [turns]] = [await figuresOf(app), await partsOf("rollup%totals"), await partsOf("turns")];
  await restartAfter(() => {
    for (const part of [...rollups, join(turns, "minutes.proj")]) halve(join(part, "data.bin"));
  });
  expect(await figuresOf(app)).toEqual(before);
  await new RollupBuilder(app.store).buildAll();
  expect(await figuresOf(app)).toEqual(before);
  expect((await readDamage(app)).map(({ lost }) => lost)).toEqual(rollups.map(() => []));
  await addChannel(app.settings, CHANNEL_INPUT.parse({ type: "webhook", url: "http://127.0.0.1/unused" }));
  await alertOnDamage(app, await readDamage(app), Date.now());
  expect(await app.settings.delivery.count()).toBe(0);
});
