import * as fc from "fast-check";
import { expect, test } from "vitest";
import { judgeSamples } from "@/lib/compare/judge";
import { Random } from "@/lib/demo/random";
import { mapPair } from "@/lib/statistics/gap";
import { quantile } from "@/lib/statistics/quantiles";
import { testRates } from "@/lib/statistics/rates";
import { ratio } from "@/lib/statistics/ratios";
import { simulate, summarise } from "./releases";

const judged = (...routes) =>
  judgeSamples(
    routes.map((route, index) => ({ key: [`r${index}`], ...route })),
    ([route]) => ({ route }),
  );
const measure = (name, ...routes) => judged(...routes).measures.find((found) => found.name === name);
const NONE = summarise([]);
const broken = (part, whole) => ({ ...NONE, turns: whole, broken: { part, whole } });

test("one table is judged as the G-test does", () => {
  // 2 × (60 ln 1.2 + 40 ln 0.8) for the faults, and the same for the rest.
  const g = 4 * (60 * Math.log(1.2) + 40 * Math.log(0.8));
  expect(testRates([{ a: { part: 40, whole: 100 }, b: { part: 60, whole: 100 } }])).toBeCloseTo(Math.sqrt(g), 9);
});

test("a median's interval runs between the ranks of the sign test", () => {
  const counts = Array.from({ length: 100 }, (_, index) => ({ value: index + 1, turns: 1 }));
  expect(quantile(0.5).estimate([counts])).toEqual({ value: 50, low: 41, high: 60 });
});

test("a mean's interval is Student's", () => {
  // The standard error of 1 to 10 is 0.9574, and t for 9 degrees of freedom is 2.262.
  const lots = Array.from({ length: 10 }, (_, index) => ({ part: index + 1, whole: 1 }));
  expect(ratio().estimate([{ turns: 10, bySession: lots, byTurn: lots }])).toEqual({
    value: 5.5,
    low: expect.closeTo(3.334, 1),
    high: expect.closeTo(7.666, 1),
  });
});

test.each([
  ["worse", [40, 2000], [80, 2000]],
  ["better", [80, 2000], [40, 2000]],
  ["same", [40, 2000], [42, 2000]],
  ["same", [20_000, 1_000_000], [22_000, 1_000_000]],
  ["worse", [300_000, 1_000_000], [360_000, 1_000_000]],
  ["unclear", [2, 100], [4, 100]],
  ["unclear", [15, 3000], [3, 100]],
  ["unclear", [0, 3000], [15, 15]],
])("it is %s from %j to %j", (verdict, a, b) => {
  expect(measure("broken", { a: broken(...a), b: broken(...b) }).verdict).toBe(verdict);
});

test("a better total does not hide that every route is worse", () => {
  const routes = [
    { a: broken(10, 1000), b: broken(360, 9000) },
    { a: broken(1800, 9000), b: broken(300, 1000) },
  ];
  expect(measure("broken", ...routes)).toMatchObject({
    a: { value: 0.181 },
    b: { value: 0.066 },
    matched: { a: expect.closeTo(0.105), b: expect.closeTo(0.17) },
    verdict: "worse",
  });
});

test("a small route that is worse is not lost in the rest", () => {
  const routes = [
    { a: broken(1000, 50_000), b: broken(1000, 50_000) },
    { a: broken(2, 100), b: broken(40, 100) },
  ];
  expect(measure("broken", ...routes)).toMatchObject({
    verdict: "worse",
    worse_on: [{ route: "r1", a: 0.02, b: 0.4 }],
  });
});

/** The chance of each count of faults among 2,000 turns. */
function binomial(rate) {
  const chances = [(1 - rate) ** 2000];
  for (let k = 1; k < 140; k++) chances.push((chances[k - 1] * (2001 - k) * rate) / (k * (1 - rate)));
  return chances.map((chance, faults) => ({ chance, faults })).filter(({ chance }) => chance > 1e-5);
}

test("summed over every outcome, a doubled 2% is caught nine times in ten, and an equal one fails under 1%", () => {
  const chanceOfWorse = (rate) =>
    binomial(0.02)
      .flatMap((a) => binomial(rate).map((b) => ({ a, b })))
      .filter(
        (pair) =>
          measure(
            "broken",
            mapPair(pair, ({ faults }) => broken(faults, 2000)),
          ).verdict === "worse",
      )
      .reduce((total, { a, b }) => total + a.chance * b.chance, 0);
  expect(chanceOfWorse(0.04)).toBeGreaterThan(0.9);
  expect(chanceOfWorse(0.02)).toBeLessThan(0.01);
});

test("swapping the sides mirrors the verdict, and every interval holds its figure", async () => {
  const rate = fc.constantFrom(0, 0.02, 0.3, 1);
  const side = fc.record({
    turns: fc.integer({ min: 0, max: 300 }),
    broken: rate,
    errors: rate,
    size: fc.constantFrom(1, 3),
    session: fc.constantFrom(1, 20, 1000),
  });
  const mirror = { worse: "better", better: "worse", same: "same", unclear: "unclear" };
  const property = fc.property(fc.record({ a: side, b: side }), fc.nat(), (behaviours, seed) => {
    const { a, b } = mapPair(behaviours, (behaviour, name) => summarise(simulate(new Random(seed, name), behaviour)));
    const [forth, back] = [judged({ a, b }).measures, judged({ a: b, b: a }).measures];
    expect(back.map(({ verdict }) => verdict)).toEqual(forth.map(({ verdict }) => mirror[verdict]));
    for (const { value, low, high } of forth.flatMap((found) => [found.a, found.b, found.change ?? []].flat())) {
      if (value !== null) expect(low <= value && value <= high && Number.isFinite(high - low)).toBe(true);
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 150 });
});
