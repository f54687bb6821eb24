import * as fc from "fast-check";
import { expect, test } from "vitest";
import { Random } from "@/lib/demo/random";
import { traceHistory } from "@/lib/findings/history";
import { MINUTE } from "@/lib/time/units";
import { times } from "./traffic";

const RULE = { limit: 0.005, least: 5, rise: { factor: 2, floor: 0.001 }, healthyMinutes: 10 };

/** Quarter hours, each as bad turns and all turns. */
function countsFor(buckets: [number, number][]) {
  const edge = (offset) => buckets.map(([, total], at) => (total ? (at * 15 + offset) * MINUTE : 0));
  return {
    bad: buckets.map(([bad]) => bad),
    total: buckets.map(([, total]) => total),
    first_ts: edge(1),
    last_ts: edge(14),
  };
}

/** Each episode as its first and last bucket, whether it is reopened, and the minute in which it resolved. */
const brief = (episodes) =>
  episodes.map(({ first, last, reopened, resolvedAt }) => [
    first,
    last,
    reopened,
    resolvedAt && Math.floor(resolvedAt / MINUTE),
  ]);

const history = (buckets: [number, number][], first = 0) => brief(traceHistory(countsFor(buckets), RULE, first));

const steady = (count: number, bad: number, total = 200) => times(count, (): [number, number] => [bad, total]);

function drawn(random: Random, count: number, total: number, rate: number) {
  return times(count, (): [number, number] => [times(total, () => random.chance(rate)).filter(Boolean).length, total]);
}

test("a short burst is found in a long healthy range, to the bucket", () => {
  expect(history([...steady(60, 0), [20, 200], ...steady(30, 0)])).toEqual([[60, 60, false, 61 * 15 + 11]]);
});

test("healthy traffic resolves a fault, and silence or a trickle does not", () => {
  const fault = steady(4, 20);
  expect(history([...fault, ...steady(2, 0)])).toEqual([[0, 3, false, 71]]);
  expect(history([...fault, ...steady(50, 0, 0)])).toEqual([[0, 53, false, null]]);
  expect(history([...fault, ...steady(10, 0, 2)])).toEqual([[0, 13, false, null]]);
});

test("each return of a fault is an episode, however soon it comes", () => {
  expect(history([...steady(4, 20), [0, 200], ...steady(4, 20), ...steady(9, 0), ...steady(2, 40)])).toEqual([
    [0, 3, false, 69],
    [5, 8, true, 144],
    [18, 19, true, null],
  ]);
});

test("a fault that eases but stays over its threshold goes on", () => {
  expect(history([...steady(4, 40), ...steady(8, 4)])).toEqual([[0, 11, false, null]]);
  const oneIn80 = times(24, (at): [number, number] => [at % 2, 40]);
  expect(history([...steady(4, 10, 40), ...oneIn80, [0, 40]])).toEqual([[0, 28, false, null]]);
});

test("strays after a fault neither keep it open nor bring it back", () => {
  const strays = times(60, (at): [number, number] => [Number(at % 5 === 4), 200]);
  expect(history([...steady(4, 40), ...strays])).toEqual([[0, 3, false, 71]]);
});

test("a fault from before the range counts whole, and one that ended before it is left out", () => {
  expect(history([...steady(4, 0), ...steady(8, 10)], 8)).toEqual([[4, 11, false, null]]);
  expect(history(steady(12, 1, 20), 10)).toEqual([[0, 11, false, null]]);
  expect(history([...steady(4, 10), ...steady(8, 0)], 8)).toEqual([]);
});

test("a burst does not become the past that excuses a later rise", () => {
  const rule = { ...RULE, limit: 0.5 };
  const buckets = [...steady(10, 0), ...steady(2, 150), ...steady(4, 0), ...steady(2, 16)];
  expect(brief(traceHistory(countsFor(buckets), rule, 0)).map(([first]) => first)).toEqual([10, 16]);
});

test("a fast clock's turns are no recovery, before their time or after it", () => {
  const counts = countsFor([...steady(4, 20), ...steady(4, 0)]);
  const confirmed = (later) => ({
    ...counts,
    confirmed_ts: counts.last_ts.map((time, at) => (at < 4 ? time : later(time))),
  });
  expect(
    brief(
      traceHistory(
        confirmed(() => 0),
        RULE,
        0,
      ),
    ),
  ).toEqual([[0, 3, false, null]]);
  expect(
    brief(
      traceHistory(
        confirmed(() => 59 * MINUTE),
        RULE,
        0,
      ),
    ),
  ).toEqual([[0, 7, false, null]]);
  // Half an hour ahead: only those that came after the last bad turn count.
  expect(
    brief(
      traceHistory(
        confirmed((time) => time - 30 * MINUTE),
        RULE,
        0,
      ),
    ),
  ).toEqual([[0, 3, false, 89]]);
});

test("a steady fault rarely looks resolved or split, and steady health rarely looks faulty", () => {
  const runs = times(200, (seed) => new Random(seed));
  const faulty = runs.map((random) => history(drawn(random, 96, 50, 0.02)));
  expect(faulty.filter((episodes) => episodes.at(-1)?.[3] !== null).length).toBeLessThanOrEqual(2);
  expect(faulty.filter((episodes) => episodes.length !== 1).length).toBeLessThanOrEqual(6);
  expect(runs.flatMap((random) => history(drawn(random, 96, 50, 0.001)))).toEqual([]);
});

test("episodes are in order, apart and never empty, and only the last is open", async () => {
  const bucket = fc
    .tuple(fc.nat(30), fc.nat(300))
    .chain(([bad, good]) => fc.constantFrom<[number, number]>([0, 0], [0, good], [bad, bad + good]));
  await fc.assert(
    fc.property(fc.array(bucket, { minLength: 1, maxLength: 40 }), (buckets) => {
      const episodes = history(buckets);
      for (const [index, [first, last, reopened, resolved]] of episodes.entries()) {
        const nextFirst = episodes[index + 1]?.[0] ?? buckets.length;
        expect(buckets[first][0]).toBeGreaterThan(0);
        expect(last).toBeLessThan(nextFirst);
        expect(reopened).toBe(index > 0);
        if (index === episodes.length - 1 && resolved === null) continue;
        expect(resolved).toBeGreaterThan((last + 1) * 15);
        expect(resolved).toBeLessThan(nextFirst * 15);
      }
    }),
    { seed: 1, numRuns: 500 },
  );
});
