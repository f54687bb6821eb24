import { expect, test, vi } from "vitest";
import { Random } from "@/lib/demo/random";
import { Episodes } from "@/lib/findings/episodes/episodes";
import { DETECTORS } from "@/lib/findings/evaluation/detectors";
import { evaluateWeek, WEEK, weekStart } from "@/lib/findings/evaluation/week";
import { changeThresholds } from "@/lib/findings/thresholds";
import { instant, sql } from "@/lib/store/sql";
import { DAY, HOUR, iso } from "@/lib/time/units";
import { openTestApp } from "../support/app";
import { sendRecords } from "../support/send-records";
import { CUT, EMPTY, turns } from "./traffic";

const app = await openTestApp();
const random = new Random(1);
const MONDAY = weekStart(Date.now()) - 9 * WEEK;
const NOW = MONDAY + 8 * WEEK + DAY;

const judged: number[] = [];
const episodes = new Episodes(app.store, app.settings, async (request) => {
  judged.push((request.start - MONDAY) / WEEK);
  return evaluateWeek(await app.store.snapshot(), request);
});

/** 20 turns an hour, of which every tenth has the fault. */
function traffic(service, from, to, fault?) {
  let count = 0;
  return turns(random, { from, to }, (20 * (to - from)) / HOUR, () => ({ service, ...(count++ % 10 === 0 && fault) }));
}

async function stored(service, now = NOW) {
  await episodes.catchUp(now);
  const all = (await episodes.read()).episodes.filter(({ where }) => where.service === service);
  return all.filter(({ severity }) => severity !== "info");
}

test("a fault across Sunday midnight is one episode, whole", async () => {
  const [from, to] = [MONDAY - 3 * HOUR, MONDAY + 4 * HOUR];
  const around = [...traffic("night", from - DAY, from), ...traffic("night", to, to + DAY)];
  await sendRecords(app, [...around, ...traffic("night", from, to, CUT)]);
  expect(await stored("night")).toMatchObject([
    { kind: "truncation", onset: { at: iso(from) }, impact: { turns: 14 }, resolvedAt: expect.any(Number) },
  ]);
});

test("one that runs for weeks keeps its onset and its count as they pass", async () => {
  const from = MONDAY + 3 * DAY;
  await sendRecords(app, traffic("long", from - 2 * DAY, from));
  for (const week of [1, 2]) {
    const to = from + week * WEEK;
    await sendRecords(app, traffic("long", to - WEEK, to, EMPTY));
    expect(await stored("long", to)).toMatchObject([
      { onset: { at: iso(from) }, impact: { turns: week * 336, at_least: false }, resolvedAt: null, reopened: false },
    ]);
  }
});

test("only the weeks that a change can reach are judged again", async () => {
  await sendRecords(app, traffic("later", NOW - HOUR, NOW));
  await episodes.catchUp(NOW);
  judged.length = 0;
  await episodes.catchUp(NOW);
  expect(judged).toEqual([]);
  await sendRecords(app, traffic("later", NOW - 2 * HOUR, NOW - HOUR));
  await episodes.catchUp(NOW);
  expect(judged).toEqual([8]);
  judged.length = 0;
  await sendRecords(app, traffic("late", MONDAY + WEEK, MONDAY + WEEK + 6 * HOUR, CUT));
  expect(await stored("late")).toMatchObject([{ kind: "truncation", impact: { turns: 12 } }]);
  expect(judged).toEqual([1, 2]);
});

test("a new threshold judges the past again", async () => {
  await changeThresholds(app.settings, { empty_rate: 0.5 });
  expect(await stored("long")).toEqual([]);
  await changeThresholds(app.settings, { empty_rate: null });
  expect(await stored("long")).toHaveLength(1);
});

test("what was found bit by bit is what is found afresh", async () => {
  const rounded = (value) => JSON.stringify(value, (_, part) => (part?.toPrecision ? part.toPrecision(13) : part));
  const before = rounded((await episodes.read()).episodes);
  await app.settings.evaluatedWeek.deleteMany();
  await episodes.catchUp(NOW);
  expect(rounded((await episodes.read()).episodes)).toBe(before);
});

test("a detector fails alone, keeps what it had found, and is tried again", async () => {
  const failing = vi.spyOn(DETECTORS, "empty_replies").mockRejectedValue(new Error("out of memory"));
  await sendRecords(app, traffic("other", MONDAY + 2 * WEEK, MONDAY + 2 * WEEK + 6 * HOUR, CUT));
  expect(await stored("other")).toMatchObject([{ kind: "truncation" }]);
  expect(await stored("long")).toMatchObject([{ kind: "empty_replies", impact: { turns: 672 } }]);
  const errors = async () => (await episodes.read()).runs.filter(({ error }) => error !== null);
  expect(await errors()).toMatchObject([{ detector: "empty_replies", error: "out of memory" }]);

  failing.mockRestore();
  await episodes.catchUp(NOW + HOUR);
  expect(await errors()).toEqual([]);
});

test("a suspect window of an earlier week ends once a window is declared", async () => {
  const [from, declaredAt] = [MONDAY + 6 * WEEK + 4 * DAY, MONDAY + 7 * WEEK + 2 * DAY];
  const narrow = (span) => turns(random, span, 200, () => ({ service: "narrow", context_window: 8192 }));
  await sendRecords(app, narrow({ from, to: declaredAt }));
  expect(await stored("narrow")).toMatchObject([{ kind: "window_suspect", resolvedAt: null }]);
  const declared = { type: "startup", ts: declaredAt, service: "narrow", context_window: 8192 };
  await sendRecords(app, [declared, ...narrow({ from: declaredAt, to: declaredAt + DAY })]);
  expect(await stored("narrow")).toMatchObject([{ kind: "window_suspect", resolvedAt: declaredAt }]);
});

test("an earlier week is left alone while turns pour into it", async () => {
  await episodes.keepUp();
  judged.length = 0;
  const from = MONDAY + 7 * WEEK;
  await sendRecords(app, traffic("backfill", from, from + 3 * DAY));
  await episodes.keepUp();
  expect(judged).not.toContain(7);
  await episodes.keepUp();
  expect(judged).toContain(7);
});

test("a large import is judged once it is rolled up, or at once for whoever waits", async () => {
  await sendRecords(app, traffic("import", MONDAY + 4 * WEEK, MONDAY + 4 * WEEK + 6 * HOUR, CUT));
  await app.store.engine.run(sql`INSERT INTO turns (ts, service, id, revision, type, model)
    SELECT ${instant(MONDAY + 4 * WEEK)}, 'bulk', toString(number), 1, 'turn', 'm' FROM numbers(500001)`);
  judged.length = 0;
  await episodes.keepUp();
  expect(judged.filter((week) => week < 9)).toEqual([]);
  expect(await stored("import")).toMatchObject([{ kind: "truncation" }]);
});
