import { beforeEach, expect, test } from "vitest";
import { eraseUser, finishErasures, listErasures, previewErasure, subjectSchema } from "@/lib/data/erasure";
import { Random } from "@/lib/demo/random";
import { noteActivity, saveActivity } from "@/lib/sources/activity";
import { Tally } from "@/lib/sources/tally";
import { digestOf } from "@/lib/store/erase";
import { RollupBuilder } from "@/lib/store/rollups/builder";
import { askEachShard } from "@/lib/store/shards";
import { identifier, sql } from "@/lib/store/sql";
import { DAY } from "@/lib/time/units";
import { openTestApp } from "../support/app";
import { naiveStore } from "../support/naive-records";
import { RandomHistory } from "../support/random-history";
import { sendRecords } from "../support/send-records";
import { emptyStores, figuresOf, turnAt } from "./figures";

const app = await openTestApp();
const { engine } = app.store;
const TIME = Date.UTC(2025, 5, 1, 12);

const ids = async () => (await figuresOf(app)).turns.map(({ id }) => id).sort();

/** To the end, however long that takes. */
async function erase(subject) {
  const erasure = await eraseUser(app, subject, "admin");
  await finishErasures(app);
  return erasure;
}

/** The tables in which any column of any row holds the text. */
async function tablesHolding(text) {
  const tables = await askEachShard(engine, sql`SELECT name FROM system.tables WHERE database = currentDatabase()`);
  const found = [];
  for (const name of new Set(tables.map(({ name }) => name))) {
    const holding = sql`SELECT 1 FROM ${identifier(name)} WHERE position(toString(tuple(*)), ${text}) LIMIT 1`;
    if ((await askEachShard(engine, holding)).length > 0) found.push(name.replace(/^rollup_[^_]+_/, ""));
  }
  return found;
}

beforeEach(() => emptyStores(app));

test("every figure is as if the user's turns had never been sent", async () => {
  const history = new RandomHistory(new Random(2));
  const first = [...Array.from({ length: 500 }, () => history.turn()), history.startup()];
  const resends = first.slice(0, 200).map((record) => history.resend(record));
  await sendRecords(app, first);
  await sendRecords(app, resends);
  await new RollupBuilder(app.store).buildAll();
  const theirs = naiveStore([...first, ...resends]).turns.filter(({ user }) => user === "사용자");

  expect((await erase({ user: "사용자" })).turns).toBe(theirs.length);
  const erased = await figuresOf(app);
  await new RollupBuilder(app.store).buildAll();
  expect(await figuresOf(app)).toEqual(erased);

  await emptyStores(app);
  const others = (records) => records.filter(({ ts, type }) => type || !theirs.some((turn) => turn.ts === ts));
  await sendRecords(app, others(first));
  await sendRecords(app, others(resends));
  expect(erased).toEqual(await figuresOf(app));
});

test("no table, rollup, setting or remembered statement names the user or their session", async () => {
  const theirs = { user: "o'brien-forget-me", session: "session-forget-me", stop_reason: "length" };
  await sendRecords(app, [
    turnAt(TIME, 1, theirs),
    turnAt(TIME + 1, 2, { user: "other" }),
    turnAt(TIME - DAY, 3, theirs),
  ]);
  await new RollupBuilder(app.store).buildAll();
  // A replaced build stays on disk for a while, and must go too.
  await sendRecords(app, [turnAt(TIME + 2, 4)]);
  await new RollupBuilder(app.store).buildAll();
  expect(await tablesHolding("forget-me")).toEqual(expect.arrayContaining(["turns", "faults", "sessions"]));

  await erase({ user: theirs.user });
  expect(await tablesHolding("forget-me")).toEqual([]);
  expect(
    await askEachShard(engine, sql`SELECT command FROM system.mutations WHERE command LIKE '%forget-me%'`),
  ).toEqual([]);
  expect(await app.settings.erasure.findMany()).toMatchObject([{ digest: null, turns: 2, by: "admin" }]);
  expect(await ids()).toEqual(["2", "4"]);
});

test("a copy that the user's turn replaced does not come back, and one that replaced theirs stays", async () => {
  await sendRecords(app, [turnAt(TIME, "became-theirs"), turnAt(TIME, "was-theirs", { user: "ann" })]);
  await sendRecords(app, [turnAt(TIME, "became-theirs", { user: "ann" }), turnAt(TIME, "was-theirs", { user: "bo" })]);
  await erase({ user: "ann" });
  expect(await ids()).toEqual(["was-theirs"]);
});

test("only the exact id goes, and only in the service that is named", async () => {
  await sendRecords(app, [
    turnAt(TIME, "a", { user: "42" }),
    turnAt(TIME, "b", { user: "42", service: "mail" }),
    turnAt(TIME, "c", { user: "420" }),
    turnAt(TIME, "d"),
  ]);
  expect(await previewErasure(app, { user: "42" })).toMatchObject({
    turns: 2,
    services: [{ service: "chat" }, { service: "mail" }],
  });
  await expect(eraseUser(app, { user: "4%" }, "admin")).rejects.toMatchObject({ status: 404 });
  expect(subjectSchema.safeParse({ user: "" }).success).toBe(false);
  await erase({ user: "42", service: "chat" });
  expect(await ids()).toEqual(["b", "c", "d"]);
});

test("an erasure that a restart cut off is finished in the background", async () => {
  await sendRecords(app, [turnAt(TIME, "a", { user: "ann" }), turnAt(TIME, "b")]);
  await app.settings.erasure.create({
    data: { digest: digestOf("ann"), turns: 1, by: "admin", requestedAt: new Date() },
  });
  expect(await listErasures(app.settings)).toMatchObject([{ finished_at: null }]);
  await finishErasures(app);
  expect(await listErasures(app.settings)).toMatchObject([{ finished_at: expect.any(String) }]);
  expect(await ids()).toEqual(["b"]);
});

test("Sources loses the skipped and rejected lines that show the id, under whatever key, and keeps the others", async () => {
  const shown = async () => {
    await saveActivity(app);
    return (await app.settings.sourceSample.findMany()).map(({ keys }) => keys).join();
  };
  const lines = [{ by: "u-1042" }, { quota: { "u-1042": 3 } }, { topic: "chat-U-1042" }, { actor: "u-10420" }];
  const note = (line) => {
    const tally = new Tally();
    tally.count({ kind: "skipped", service: "chat", format: "unknown", reason: "no model call" }, line);
    noteActivity(app, tally);
  };
  for (const line of lines.slice(1)) note(line);
  expect(await shown()).toMatch(/quota.u-1042/);
  note(lines[0]);
  // They have no turn at all.
  expect(await erase({ user: "u-1042" })).toMatchObject({ turns: 0 });
  expect(JSON.parse(await shown())).toEqual([{ path: "actor", value: '"u-10420"' }]);
});
