import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { closeApp } from "@/lib/server/open-app";
import { countDays, DayBudget } from "@/lib/store/day-counts";
import { GroupCommit } from "@/lib/store/group-commit";
import { clientLeft, inLane, isClientLeft, LANE_SESSIONS } from "@/lib/store/lanes";
import { confirmReachable } from "@/lib/store/reachable";
import { sql } from "@/lib/store/sql";
import { DAY, SECOND } from "@/lib/time/units";
import { openAppWith } from "../support/app";
import { sendRecords } from "../support/send-records";

const folder = mkdtempSync(join(tmpdir(), "turnlog-test-"));
const app = await openAppWith({ TURNLOG_DATA_DIR: folder });
const { engine } = app.store;
afterAll(async () => {
  await closeApp(app);
  rmSync(folder, { recursive: true });
});

const ENDLESS = sql`SELECT sum(sleepEachRow(0.05)) FROM system.numbers SETTINGS max_block_size = 1`;
const turn = (service, id, fields) => ({ service, id: String(id), model: "gpt-4o", finish_reason: "stop", ...fields });
const first = async (statement) => (await inLane("jobs", () => engine.query(statement))).data[0].n;
const running = () => first(sql`SELECT count() AS n FROM system.processes WHERE match(query, 'sleep[E]achRow')`);
const stored = (service) => first(sql`SELECT count() AS n FROM turns FINAL WHERE service = ${service}`);

/** Takes every session that requests have, with as many again waiting, until `leave` is called. */
async function fillRequestLane() {
  const client = new AbortController();
  const reads = Array.from({ length: 2 * LANE_SESSIONS.requests }, () =>
    inLane("requests", () => engine.query(ENDLESS), client.signal).catch(isClientLeft),
  );
  const leave = () => {
    client.abort(clientLeft());
    return Promise.all(reads);
  };
  onTestFinished(leave);
  await expect.poll(running, { timeout: 60_000 }).toBe(LANE_SESSIONS.requests);
  return leave;
}

test("while reads hold every session, posts, health, jobs and detectors get through", async () => {
  await fillRequestLane();
  const untimed = [turn("live", 1), turn("live", 2)];
  for (const _ of ["first", "resend"]) await inLane("ingest", () => sendRecords(app, untimed));
  await confirmReachable(engine);
  expect((await engine.query(sql`SELECT 7 AS n`, "background")).data).toEqual([{ n: 7 }]);
  expect((await inLane("jobs", () => app.store.snapshot())).days.length).toBeGreaterThan(0);
  expect([await stored("live"), await running()]).toEqual([2, LANE_SESSIONS.requests]);
});

test("reads whose client has left end, running or waiting, and their sessions serve the next", async () => {
  for (let round = 0; round < 3; round++) {
    const leave = await fillRequestLane();
    expect(await leave()).toEqual(Array(2 * LANE_SESSIONS.requests).fill(true));
    expect(await running()).toBe(0);
    const next = Array.from({ length: LANE_SESSIONS.requests }, (_, n) => engine.query(sql`SELECT ${n} AS n`));
    expect((await Promise.all(next)).map(({ data }) => data[0].n)).toEqual([0, 1, 2, 3]);
  }
});

test("a write, and work that others share, go on when their client has left", async () => {
  const left = AbortSignal.abort(clientLeft());
  const answers = [];
  const shared = new GroupCommit(async () => void answers.push((await engine.query(sql`SELECT 1 AS n`)).data), 10);
  await Promise.all([inLane("requests", () => shared.add([1]), left), shared.add([2])]);
  await inLane("requests", () => engine.run(sql`INSERT INTO turns (ts, service) SELECT now(), 'written'`), left);
  expect([answers, await stored("written")]).toEqual([[[{ n: 1 }]], 1]);
});

test("a post of many days holds up no other, never enters the journal, and counts once when resent", async () => {
  const now = Date.now();
  const history = Array.from({ length: 60 }, (_, index) => turn("old", index, { ts: now - (3 + index) * DAY }));
  const busy = new AbortController();
  const blockers = Array.from({ length: LANE_SESSIONS.history }, () =>
    inLane("history", () => engine.query(ENDLESS), busy.signal).catch(() => undefined),
  );
  await expect.poll(running, { timeout: 60_000 }).toBe(LANE_SESSIONS.history);
  const posted = sendRecords(app, history);
  for (const id of [1, 2, 3]) await sendRecords(app, [turn("beside", id, { ts: now }), turn("beside", -id)]);
  expect([await stored("beside"), await stored("old")]).toEqual([6, 0]);

  busy.abort();
  await Promise.all([posted, ...blockers]);
  expect([readdirSync(join(folder, "journal")), await stored("old")]).toEqual([[], 60]);
  await sendRecords(app, history);
  expect(await stored("old")).toBe(60);
});

test("old days that come one to a post share live traffic's inserts only a few at a time", () => {
  const now = Date.UTC(2026, 5, 1, 12);
  const budget = new DayBudget();
  const admits = (daysAgo, at = now) => budget.admits(countDays([{ ts: now - daysAgo * DAY }]), at);
  expect([10, 11, 12, 13, 14, 15, 16, 17, 18].map((ago) => admits(ago))).toEqual([...Array(8).fill(true), false]);
  expect([-1, 0, 1, 10].map((ago) => admits(ago))).toEqual([true, true, true, true]);
  expect(admits(18, now + 3 * SECOND)).toBe(true);
});
