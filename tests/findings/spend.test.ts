import { afterEach, describe, expect, test, vi } from "vitest";
import { eraseUser, finishErasures } from "@/lib/data/erasure";
import { Random } from "@/lib/demo/random";
import { weekStart } from "@/lib/findings/evaluation/week";
import { respond } from "@/lib/findings/respond";
import { changeThresholds } from "@/lib/findings/thresholds";
import { sampleSpan } from "@/lib/queries/findings/user-spend";
import { datasetOf } from "@/lib/server/app";
import { DAY, HOUR, iso, MINUTE, NO_END } from "@/lib/time/units";
import { openTestApp } from "../support/app";
import { sendRecords } from "../support/send-records";
import { FREE } from "./spend-scenarios";
import { turns } from "./traffic";
import { problemsIn } from "./world";

const app = await openTestApp();
const random = new Random(1);
const ALL_TIME = { from: 0, to: NO_END };
const MONDAY = weekStart(Date.now()) - 7 * DAY;

const send = (service: string, records) =>
  sendRecords(
    app,
    records.map((record) => ({ ...record, service })),
  );
const read = (service: string, now = Date.now()) => problemsIn(app, { service: [service] }, ALL_TIME, now);
const lasting = (from: number, length: number) => ({ from, to: from + length });

/** Twelve turns an hour at five cents each. */
const steady = (from: number, to: number, fields = {}) =>
  turns(random, { from, to }, (12 * (to - from)) / HOUR, () => ({ cost_usd: 0.05, ...fields }));
/** A turn each minute. */
const burst = (from: number, minutes: number, fields) =>
  turns(random, lasting(from, minutes * MINUTE), minutes, () => fields);

const listEpisodes = (problems) =>
  problems
    .flatMap(({ episodes }) => episodes)
    .sort((a, b) => Date.parse(a.began) - Date.parse(b.began))
    .map(({ began, resolved_at, reopened, severity }) => ({ began, resolved_at, reopened, severity }));

afterEach(() => vi.useRealTimers());

describe.each([
  ["in the middle of a week", MONDAY - 4 * DAY + 9 * HOUR],
  ["across the end of a week", MONDAY - HOUR],
])("%s", (service, hour) => {
  test("each burst is an episode, timed to the minute and costed against earlier days", async () => {
    const [first, second] = [hour + 40 * MINUTE, hour + 6 * HOUR + 10 * MINUTE];
    await send(service, [
      ...steady(hour - 2 * DAY, hour + 10 * HOUR),
      ...burst(first, 50, { cost_usd: 3 }),
      ...burst(second, 20, { cost_usd: 1 }),
    ]);
    const problems = await read(service);
    expect(listEpisodes(problems)).toEqual([
      { began: iso(first), resolved_at: iso(hour + 3 * HOUR), reopened: false, severity: "critical" },
      { began: iso(second), resolved_at: iso(hour + 8 * HOUR), reopened: true, severity: "warning" },
    ]);
    expect(problems.flatMap(({ episodes }) => episodes.map(({ title }) => title)).sort()).toEqual([
      `Turns on ${service}/reply cost $150.50 in 50 minutes, against a usual $0.50 at that time of day.`,
      `Turns on ${service}/reply cost $20.20 in 20 minutes, against a usual $0.20 at that time of day.`,
    ]);
  });
});

test("a rise that lasts for days is one episode, and does not become its own past", async () => {
  const began = MONDAY - 2 * DAY + 5 * HOUR;
  const ended = began + 3 * DAY;
  await send("long", [
    ...steady(began - 2 * DAY, began),
    ...steady(began, ended, { cost_usd: 0.25 }),
    ...steady(ended, ended + 3 * HOUR),
  ]);
  const problems = await read("long");
  expect(listEpisodes(problems)).toEqual([
    { began: iso(began), resolved_at: iso(ended + HOUR), reopened: false, severity: "critical" },
  ]);
  expect(problems[0].impact).toMatchObject({ turns: 12 * 72, at_least: false });
});

test("each time that free turns grow dearer, or pass the budget, is an episode", async () => {
  const day = MONDAY - 5 * DAY;
  const isDear = (hour: number) => hour === 6 || hour === 15;
  const hours = Array.from({ length: 20 }, (_, hour) =>
    burst(day + hour * HOUR, 60, { ...FREE, cost_usd: isDear(hour) ? 0.04 : 0.01 }),
  );
  await send("dear", hours.flat());
  expect(listEpisodes(await read("dear"))).toEqual([
    { began: iso(day + 6 * HOUR), resolved_at: iso(day + 8 * HOUR), reopened: false, severity: "warning" },
    { began: iso(day + 15 * HOUR), resolved_at: iso(day + 17 * HOUR), reopened: true, severity: "warning" },
  ]);

  await send("capped", steady(MONDAY - DAY, MONDAY + DAY, FREE));
  await changeThresholds(app.settings, { free_daily_budget_usd: 6.12 }, "capped");
  // The 123rd turn of a day passes it.
  const passed = 122 * 5 * MINUTE;
  expect(listEpisodes(await read("capped"))).toEqual([
    { began: iso(MONDAY - DAY + passed), resolved_at: iso(MONDAY), reopened: false, severity: "critical" },
    { began: iso(MONDAY + passed), resolved_at: iso(MONDAY + DAY), reopened: true, severity: "critical" },
  ]);
  expect((await read("dear")).map(({ head }) => head.title).join()).not.toContain("budget");
});

test("a heavy user is one problem, is named in its scope alone, and is erased from every setting", async () => {
  const [user, hour] = ["anon-forget-me", MONDAY - 3 * DAY];
  await send("drained", [
    ...steady(hour - 2 * DAY, hour + 3 * HOUR, FREE),
    ...burst(hour + 10 * MINUTE, 40, { ...FREE, cost_usd: 0.5, user }),
  ]);
  const [problem, ...others] = await read("drained");
  expect(others).toEqual([]);
  expect(problem.findings.map(({ kind }) => kind)).toEqual(["heavy_user", "free_cost_rise", "spend_rise"]);
  expect(problem.head).toMatchObject({
    title: "One user took 97.1% of the free spend on drained within 1 hour: $20.00 of $20.60.",
    scope: { user: [user], billing: ["free"] },
    onset: { at: iso(hour + 10 * MINUTE) },
    impact: { turns: 40, users: 1, cost_usd: 20 },
  });
  expect(JSON.stringify(problem, (name, value) => (name === "scope" ? undefined : value))).not.toContain(user);

  const data = await datasetOf(app);
  const how = { by: "admin", note: "Looking" };
  await respond(app, data, { ...ALL_TIME, filters: {} }, problem.id, "mute", { ...how, note: `${user} is known` });
  await send(
    "filtered",
    turns(random, lasting(hour, HOUR), 30, () => ({ user, text_length: 0 })),
  );
  const selection = { ...ALL_TIME, filters: { service: ["filtered"], user: [user] } };
  const [filtered] = await problemsIn(app, selection.filters, ALL_TIME, Date.now());
  await respond(app, await datasetOf(app), selection, filtered.id, "acknowledge", how);

  const stored = async () =>
    JSON.stringify([await app.settings.findingAction.findMany(), await app.settings.evaluatedWeek.findMany()]);
  expect(await stored()).toContain(user);
  await eraseUser(app, { user }, "admin");
  await finishErasures(app);
  expect(await stored()).not.toContain(user);
});

test("a sample of a crowded span holds about the rows asked for, from all over it", () => {
  const hours = Array.from({ length: 24 }, (_, hour) => ({
    ...lasting(hour * HOUR, HOUR),
    rows: 160_000,
    children: [],
  }));
  const days = [{ ...lasting(0, DAY), children: hours }];
  expect(sampleSpan({ days }, lasting(0, HOUR), 300_000)).toEqual([lasting(0, HOUR)]);
  expect(sampleSpan({ days }, lasting(0, DAY), 96_000)).toEqual(hours.map(({ from }) => lasting(from, 90_000)));
});

// Arrival times never run backwards in one process, so these come last and lie ahead of all the others.
describe("silence", () => {
  const start = weekStart(Date.now()) + 14 * DAY - 2 * HOUR;
  const at = (minutes: number) => start + minutes * MINUTE;
  const sending = {
    twice: (minute: number) => !(minute >= 90 && minute < 130) && !(minute >= 210 && minute < 230),
    stray: (minute: number) => minute < 90,
    fast: (minute: number) => minute < 200,
    jumps: () => true,
  };
  const aheadBy = (service: string, minute: number) =>
    service === "fast" || (service === "jumps" && minute >= 100) ? 40 : 0;

  test("every gap is an episode, and turns dated in the future neither end one, hide one nor make one", async () => {
    for (let minute = 0; minute < 260; minute += 5) {
      const records = Object.entries(sending).flatMap(([service, sends]) => {
        const made = burst(at(minute + aheadBy(service, minute)), 5, { service });
        return sends(minute) ? [...made, ...made.map((turn) => ({ ...turn, id: `${turn.id}-b` }))] : [];
      });
      if (minute === 80) records.push(...burst(at(150), 1, { service: "stray" }));
      if (minute === 170) records.push(...burst(at(220), 60, { service: "stray" }));
      vi.setSystemTime(at(minute + 4));
      await sendRecords(app, records);
    }
    vi.useRealTimers();
    const gaps = async (service: string) =>
      listEpisodes(await read(service, at(260))).map(({ began, resolved_at }) =>
        [began, resolved_at].map((time) => time && Math.round((Date.parse(time) - start) / MINUTE)),
      );
    expect(await gaps("twice")).toEqual([
      [89, 130],
      [209, 230],
    ]);
    expect(await gaps("stray")).toEqual([[89, null]]);
    expect(await gaps("fast")).toEqual([[199, null]]);
    expect(await gaps("jumps")).toEqual([]);
  }, 120_000);
});
