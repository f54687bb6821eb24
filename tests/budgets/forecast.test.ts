import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { Random } from "@/lib/demo/random";
import { findBreaches, projectHours } from "@/lib/findings/budgets/judge";
import { DAY, HOUR } from "@/lib/time/units";

/** It begins on a Monday, and has 22 working days. */
const JUNE = { from: Date.UTC(2026, 5, 1), to: Date.UTC(2026, 6, 1) };
const day = (date: number) => ({ from: JUNE.from + (date - 1) * DAY, to: JUNE.from + date * DAY });
const at = (date: number, hour = 0) => day(date).from + hour * HOUR;
const LONG_AGO = JUNE.from - 20 * DAY;

const flat = () => 1;
/** $10 an hour from nine to five on weekdays, and next to nothing otherwise. */
const office = (time: number) => {
  const date = new Date(time);
  return date.getUTCDay() % 6 !== 0 && date.getUTCHours() >= 9 && date.getUTCHours() < 17 ? 10 : 0.01;
};
const weekends = (time: number) => (new Date(time).getUTCDay() % 6 === 0 ? 3 : 1);
const plus = (usual, from: number, hours: number, usd: number) => (time: number) =>
  usual(time) + (time >= from && time < from + hours * HOUR ? usd : 0);

function cellsOf(costAt, from: number, to = JUNE.to) {
  const starts = Array.from({ length: (to - from) / HOUR }, (_, hour) => from + hour * HOUR);
  return starts.map((start) => ({ start, dollars: costAt(start) })).filter(({ dollars }) => dollars > 0);
}
const total = (cells, { from, to }) =>
  cells.reduce((usd, { start, dollars }) => usd + (start >= from && start < to ? dollars : 0), 0);
const breaches = (cells, usd: number, period = JUNE, now = period.to) =>
  findBreaches({ usd, period, cells: cells.filter(({ start }) => start <= now) }, period.to, now);

describe("a monthly budget that the month keeps by 5% raises nothing", () => {
  test.each([
    ["steady spend", flat, LONG_AGO],
    ["office hours", office, LONG_AGO],
    ...[1, 2, 3, 4, 5, 6, 7].map((date) => [`office hours from day ${date} on`, office, at(date, 9)]),
    ["busy weekends from a Saturday on", weekends, at(6)],
    ["a busy first hour of the month", plus(flat, at(1), 1, 200), LONG_AGO],
    ["a busy first hour of all", plus(flat, at(1), 1, 200), at(1)],
    ["one spike", plus(office, at(7, 14), 2, 300), LONG_AGO],
    ["one spike across midnight", plus(flat, at(3, 22), 4, 100), LONG_AGO],
    ["one spike in a new service", plus(flat, at(2, 3), 2, 100), at(1)],
    ["one spike just before the month", plus(flat, at(-1), 5, 200), LONG_AGO],
    ["a dear week that ended before the month", plus(flat, at(-8), 7 * 24, 2), LONG_AGO],
  ])("%s", (_name, costAt, from) => {
    const cells = cellsOf(costAt, from);
    expect(breaches(cells, 1.05 * total(cells, JUNE))).toEqual([]);
  });

  test("with noise of a fifth in each day and a half in each hour, one kept by 15% warns in at most one month of twenty", () => {
    const warned = Array.from({ length: 40 }, (_, seed) => {
      const random = new Random(seed);
      const levels = Array.from({ length: 50 }, () => random.around(1000, 0.2) / 1000);
      const noisy = (time) =>
        (office(time) * levels[Math.floor((time - LONG_AGO) / DAY)] * random.around(1000, 0.5)) / 1000;
      const cells = cellsOf(noisy, LONG_AGO);
      return breaches(cells, 1.15 * total(cells, JUNE));
    });
    expect(warned.filter(({ length }) => length > 0).length).toBeLessThanOrEqual(2);
  });
});

describe("a daily budget that each day keeps by 10% raises nothing", () => {
  test.each([
    ["office hours", office, LONG_AGO, 88.2],
    ["office hours in a new service", office, at(-2, 9), 88.2],
    ["busy weekends", weekends, at(1), 79.2],
    ["a busy first hour", plus(flat, at(8), 1, 20), LONG_AGO, 48.4],
    ["a spike of two hours", plus(flat, at(8, 3), 2, 10), LONG_AGO, 48.4],
    ["a spike in May, on the same weekday", plus(flat, at(-3, 20), 1, 500), LONG_AGO, 26.4],
  ])("%s", (_name, costAt, from, usd) => {
    const cells = cellsOf(costAt, from);
    expect(Array.from({ length: 30 }, (_, date) => breaches(cells, usd, day(date + 1))).flat()).toEqual([]);
  });
});

describe("a warning comes well before the budget is passed", () => {
  test.each([
    ["at the usual pace", flat, LONG_AGO, 500, JUNE, at(1), at(21, 20)],
    ["in a new service", flat, at(1), 300, JUNE, at(2), at(13, 12)],
    ["when spend triples", plus(flat, at(5), 1000, 2), LONG_AGO, 1000, JUNE, at(8), at(17, 13)],
    ["from a weekly job", (time) => (time % (7 * DAY) === 0 ? 100 : 0.01), LONG_AGO, 350, JUNE, at(5), at(25)],
    ["when a day runs away", plus(flat, at(8, 2), 30, 5), LONG_AGO, 72, day(8), at(8, 5), at(8, 13)],
  ])("%s", (_name, costAt, from, usd, period, warnedBy, passedIn) => {
    const found = breaches(cellsOf(costAt, from), usd, period);
    expect(found).toMatchObject([{ passedIn, to: period.to }]);
    expect(found[0].from).toBeLessThanOrEqual(warnedBy);
  });
});

test("a warning ends once, when the forecast is back within the budget", () => {
  const cells = cellsOf((time) => (time < at(4) ? 2 : 0.5), LONG_AGO);
  const [only, ...others] = breaches(cells, 800);
  expect([only, others]).toMatchObject([{ from: at(1), passedIn: null, highestForecast: 1440 }, []]);
  expect(only.to).toBeLessThan(at(11));
});

test("spend that just meets the budget has not passed it, whatever floats make of the sum", () => {
  expect(
    breaches(
      cellsOf(() => 0.1, at(1), at(1, 3)),
      0.3,
      day(1),
    ),
  ).toEqual([]);
});

test("a forecast follows the weekdays that are left, and needs six hours", () => {
  const project = (from: number, now: number) =>
    projectHours({ usd: 1, period: JUNE, cells: cellsOf(office, from, now) }, now)?.reduce((a, b) => a + b);
  for (const now of [at(1), at(6, 12), at(17, 11)]) {
    expect(project(LONG_AGO, now)).toBeCloseTo(22 * 8 * 10 + (720 - 22 * 8) * 0.01, 6);
  }
  expect(project(at(1), at(1, 5))).toBeUndefined();
});

test("a later look finds the breaches of an earlier one, and the budget is passed where a plain sum passes it", async () => {
  const stretch = fc.tuple(fc.integer({ min: 1, max: 120 }), fc.constantFrom(0, 0.25, 1, 4));
  const hours = fc
    .array(stretch, { minLength: 5, maxLength: 25 })
    .map((all) => all.flatMap(([n, usd]) => Array(n).fill(usd)));
  await fc.assert(
    fc.property(hours, fc.integer({ min: 1, max: 1500 }), fc.integer({ min: 0, max: 719 }), (costs, usd, hour) => {
      const cells = cellsOf((time) => costs[(time - at(-9)) / HOUR] ?? 0, at(-9));
      const now = at(1, hour) + HOUR / 2;
      const [earlier, last] = [breaches(cells, usd, JUNE, now), breaches(cells, usd)];
      const asOfNow = ({ from, to }) => ({ from, to: to !== null && to <= now ? to : null });
      expect(earlier.map(asOfNow)).toEqual(last.filter(({ from }) => from <= now).map(asOfNow));
      const passing = cells.find(({ start }) => total(cells, { from: JUNE.from, to: start + HOUR }) > usd);
      expect(last.at(-1)?.passedIn ?? undefined).toBe(passing?.start);
    }),
    { seed: Number(process.env.TURNLOG_TEST_SEED ?? 1), numRuns: 60 },
  );
});
