import { expect, test } from "vitest";
import { compareSides } from "@/lib/compare/compare";
import { readSides, SIDE_PARAMETERS } from "@/lib/compare/sides";
import { readParameters } from "@/lib/queries/parameters";
import { datasetOf } from "@/lib/server/app";
import { RollupBuilder } from "@/lib/store/rollups/builder";
import { DAY, floorTo, HOUR, iso } from "@/lib/time/units";
import { openTestApp } from "../support/app";
import { sendRecords } from "../support/send-records";

const app = await openTestApp();
const START = floorTo(Date.now(), HOUR) - 3 * HOUR;

/** At $2.50 in and $10 out, each costs $0.0075. */
function release(service, version, length, vary = (_index): object | false => false, start = START) {
  return Array.from({ length }, (_, index) => ({
    ...{ id: `${version}-${index}`, ts: start + index, service, version, route: "chat", model: "gpt-4o" },
    ...{ stop_reason: "stop", input_tokens: 1000, output_tokens: 500, duration_ms: 1000 },
    ...vary(index),
  }));
}

async function ask(parameters) {
  const [query, data] = [new URLSearchParams(parameters), await datasetOf(app)];
  const sides = await readSides(data, query, readParameters(query, SIDE_PARAMETERS));
  return sides && compareSides(data, sides);
}

async function measuresOf(service) {
  const { measures } = await ask({ service, a: "1", b: "2" });
  return Object.fromEntries(measures.map((measure) => [measure.name, measure]));
}

const FAILED = { stop_reason: undefined, error: "500", input_tokens: undefined, output_tokens: undefined };
const BAD = [FAILED, FAILED, { stop_reason: "length" }, { stop_reason: "refusal" }];
const heavy = { route: "report", duration_ms: 10_000, input_tokens: 20_000 };
const good = { billing: "free", cache_read_tokens: 800, ttft_ms: 200, context_window: 1_000_000 };
const slow = { ...good, cache_read_tokens: 0, ttft_ms: 900, duration_ms: 15_000, context_window: 200_000 };

await sendRecords(app, [
  ...release("bad", "1", 400, () => good),
  ...release("bad", "2", 200, (index) => ({ ...slow, output_tokens: 2000, ...BAD[index % 10] })),
  ...release("mix", "1", 400, (index) => index % 10 < 1 && heavy),
  ...release("mix", "2", 400, (index) => index % 10 < 6 && heavy),
  ...release("unpriced", "1", 100),
  ...release("unpriced", "2", 100, (index) => ({ model: index % 2 ? "gpt-4o-mini" : "in-house" })),
  ...release("lucky", "1", 400, (index) => ({ session: `s${index % 40}`, input_tokens: index % 5 ? 1000 : 30_000 })),
  ...release("lucky", "2", 400, (index) => ({ session: `t${index % 8}`, input_tokens: index % 2 ? 1000 : 30_000 })),
  ...release("one-session", "1", 100, () => ({ session: "main" })),
  ...release("one-session", "2", 100, () => ({ session: "main", input_tokens: 9000 })),
  ...release("moved", "1", 100),
  ...release("moved", "2", 100, () => heavy),
  ...release("many", "1", 600, (index) => ({ route: `r${index % 300}` })),
  ...release("many", "2", 600, (index) => ({ route: `r${index % 300}`, duration_ms: 5000 })),
  ...release("old", "1.8", 40, undefined, START - 5 * DAY),
  ...release("old", "1.9", 40, undefined, START - 3 * DAY),
  ...release("old", "1.10", 40, undefined, START + HOUR),
]);

test("every measure of a bad release is worse, with or without rollups", async () => {
  const near = (milliseconds) => expect.toSatisfy((value) => Math.abs(value / milliseconds - 1) < 0.02);
  const worse = (a, b) => ({ a: { value: a }, b: { value: b }, verdict: "worse" });
  const cost = worse(expect.closeTo(0.0065, 9), expect.closeTo(0.0225, 9));
  const raw = await measuresOf("bad");
  expect(raw).toMatchObject({
    broken: { ...worse(0, 0.125), b: { count: 20, turns: 160 } },
    errors: worse(0, 0.2),
    refusals: worse(0, 0.125),
    duration_p50: worse(near(1000), near(15_000)),
    duration_p95: worse(near(1000), near(15_000)),
    ttft_p50: worse(near(200), near(900)),
    ttft_p95: worse(near(200), near(900)),
    cost_per_turn: cost,
    cost_per_free_turn: cost,
    cache_share: worse(0.8, 0),
    window: worse(1_000_000, 200_000),
  });
  await new RollupBuilder(app.store).buildAll();
  const rounded = (measures) => JSON.stringify(measures, (_, value) => value?.toFixed?.(8) ?? value);
  expect(rounded(await measuresOf("bad"))).toBe(rounded(raw));
});

test("another mix of routes moves the figures and not the verdicts, and what is not logged is not zero", async () => {
  const unknown = { a: { value: null, low: null, high: null }, change: null, verdict: "unclear" };
  expect(await measuresOf("mix")).toMatchObject({
    duration_p50: { verdict: "same" },
    duration_p95: { verdict: "same" },
    cost_per_turn: {
      a: { value: expect.closeTo(0.01225, 9) },
      b: { value: expect.closeTo(0.036, 9) },
      verdict: "same",
    },
    ...{ ttft_p50: unknown, cost_per_free_turn: unknown, cache_share: unknown, window: unknown },
  });
});

test.each([
  ["unpriced", "a move to a model with no price is not a saving", "unclear"],
  ["lucky", "a few long sessions are luck", "unclear"],
  ["one-session", "one session for all turns hides nothing", "worse"],
  ["moved", "routes that one side lacks are not compared", "unclear"],
])("%s: %s", async (service, _, verdict) => {
  expect((await measuresOf(service)).cost_per_turn.verdict).toBe(verdict);
});

test("routes past the busiest 200 are taken as one, and none of their turns is lost", async () => {
  const { routes, measures, b } = await ask({ service: "many" });
  expect([routes.length, b.turns]).toEqual([201, 600]);
  expect(routes[0]).toEqual({ turns: { a: 200, b: 200 }, worse: ["duration_p50", "duration_p95"], better: [] });
  const sizes = measures.filter((measure) => measure.b.value !== null).map((measure) => measure.b.turns);
  expect(sizes).toEqual([600, 600, 600, 600, 600, 600]);
});

test("by default the newest version meets the one before, however long ago that ran", async () => {
  expect(await ask({})).toMatchObject({
    a: { value: "1.9", turns: 40 },
    b: { value: "1.10", turns: 40, filters: { service: ["old"], version: ["1.10"] } },
  });
  expect(await ask({ b: "1.9" })).toMatchObject({ a: { value: "1.8", turns: 40 }, b: { value: "1.9", turns: 40 } });
  expect(await ask({ service: "nobody" })).toBeUndefined();
});

test("any field or two periods make the sides", async () => {
  async function turnsOf(parameters) {
    const { a, b } = await ask(parameters);
    return [a.turns, b.turns];
  }
  expect(await turnsOf({ service: "mix", by: "route" })).toEqual([520, 280]);
  expect(await turnsOf({ by: "service", a: "bad", b: "mix" })).toEqual([600, 800]);
  expect(await turnsOf({ by: "billing", a: "", b: "FREE", route: "chat", version: "1" })).toEqual([1060, 400]);
  expect(await turnsOf({ service: "bad", by: "period", from: iso(START + 300), to: iso(START + 350) })).toEqual([
    50, 50,
  ]);
  const [a, b] = [`${iso(START)}..${iso(START + 10)}`, `${iso(START + 390)}..now`];
  expect(await turnsOf({ service: "bad", by: "period", a, b })).toEqual([20, 10]);
});

test.each([
  ["by=colour", "by: expected"],
  ["a=1&b=1", "b: is the same as a"],
  ["by=period&a=now-2h", "a: expected a period"],
  ["by=period&b=now..now-1h", "b: must end after it starts"],
  ["by=period&a=now-3h..now-1h&b=now-2h..now", "a: overlaps b"],
  ["by=period&a_from=now-1h", "a_from: does not go with by=period"],
  ["by=service&service=bad&a=bad&b=mix", "b: expected one of the services"],
])("%s is refused", async (query, message) => {
  await expect(ask(query)).rejects.toThrow(message);
});
