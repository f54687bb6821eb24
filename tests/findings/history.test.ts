import fc from "fast-check";
import { expect, test } from "vitest";
import { Random } from "@/lib/demo/random";
import { traceHistory } from "@/lib/findings/history";
import { MINUTE } from "@/lib/time/units";
import { times } from "./traffic";

const RULE = { limit: 0.005, least: 5, rise: 2, healthyMinutes: 10 };

/** Quarter hours, each as bad turns and all turns. */
function history(buckets: [number, number][], first = 0) {
  const edge = (offset) => buckets.map(([, total], at) => (total ? (at * 15 + offset) * MINUTE : 0));
  const counts = {
    bad: buckets.map(([bad]) => bad),
    total: buckets.map(([, total]) => total),
    first_ts: edge(1),
    last_ts: edge(14),
  };
  return traceHistory(counts, RULE, first);
}

const steady = (count: number, bad: number, total = 200) => times(count, (): [number, number] => [bad, total]);

function drawn(random: Random, count: number, total: number, rate: number) {
  return times(count, (): [number, number] => [times(total, () => random.chance(rate)).filter(Boolean).length, total]);
}

test("a short burst is found in a long healthy range, to the bucket", () => {
  expect(history([...steady(60, 0), [20, 200], ...steady(30, 0)])).toMatchObject({
    stretches: [{ first: 60, last: 60 }],
    began: 60,
    reopened: false,
  });
});

test("healthy traffic resolves a fault, and silence or a trickle does not", () => {
  const fault = steady(4, 10);
  expect(history([...fault, ...steady(2, 0)])?.resolvedAt).toBe((4 * 15 + 14) * MINUTE);
  expect(history([...fault, ...steady(50, 0, 0)])?.resolvedAt).toBeNull();
  expect(history([...fault, ...steady(10, 0, 2)])?.resolvedAt).toBeNull();
});

test("a fault that returns is reopened, and one that only eases is not", () => {
  expect(history([...steady(4, 10), ...steady(4, 0), ...steady(4, 10)])).toMatchObject({
    began: 8,
    reopened: true,
    resolvedAt: null,
  });
  expect(history([...steady(4, 40), ...steady(8, 4)])).toMatchObject({ began: 0, reopened: false, resolvedAt: null });
});

test("a fault from before the range keeps its onset, and one that ended before it is left out", () => {
  expect(history([...steady(4, 0), ...steady(8, 10)], 8)).toMatchObject({
    began: 4,
    stretches: [{ first: 8, last: 11 }],
  });
  expect(history([...steady(4, 10), ...steady(8, 0)], 8)).toBeUndefined();
});

test("a steady fault rarely looks resolved, and steady health rarely looks faulty", () => {
  const runs = times(200, (seed) => new Random(seed));
  expect(runs.filter((random) => history(drawn(random, 96, 50, 0.02))?.resolvedAt !== null).length).toBeLessThanOrEqual(
    2,
  );
  expect(runs.filter((random) => history(drawn(random, 96, 50, 0.001)))).toHaveLength(0);
});

test("stretches are in order, apart, inside the range and never empty", () => {
  const bucket = fc
    .tuple(fc.nat(30), fc.nat(300))
    .chain(([bad, good]) => fc.constantFrom<[number, number]>([0, 0], [0, good], [bad, bad + good]));
  fc.assert(
    fc.property(fc.array(bucket, { minLength: 1, maxLength: 40 }), fc.nat(39), (buckets, start) => {
      const first = start % buckets.length;
      let next = first;
      for (const stretch of history(buckets, first)?.stretches ?? []) {
        expect(stretch.first).toBeGreaterThanOrEqual(next);
        expect(stretch.last).toBeLessThan(buckets.length);
        expect(buckets.slice(stretch.first, stretch.last + 1).some(([bad]) => bad > 0)).toBe(true);
        next = stretch.last + 1;
      }
    }),
    { seed: 1, numRuns: 500 },
  );
});
