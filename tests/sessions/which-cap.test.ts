import { expect, test } from "vitest";
import { Random } from "@/lib/demo/random";
import { DEFAULT_THRESHOLDS } from "@/lib/findings/thresholds";
import { Replay } from "@/lib/queries/caps/replay";
import { whatIf } from "@/lib/queries/what-if";
import { datasetOf } from "@/lib/server/app";
import { savePrice } from "@/lib/settings/prices";
import { RollupBuilder } from "@/lib/store/rollups/builder";
import { DAY, SECOND } from "@/lib/time/units";
import { openTestApp } from "../support/app";
import { START, send, sum } from "./world";

const app = await openTestApp();
await savePrice(app.settings, {
  model: "m",
  from: "1970-01-01",
  input: 0,
  output: 10,
  cache_read: null,
  cache_write: null,
});

const times = (length, make) => Array.from({ length }, (_, index) => make(index));
const call = (need, cap, fields = {}) => ({
  max_output_tokens: cap,
  output_tokens: Math.min(need, cap),
  stop_reason: need > cap ? "length" : "stop",
  ...fields,
});

/** Sends the calls a second apart as a service of their own, and gives a way to ask about them. */
async function given(calls) {
  const service = crypto.randomUUID();
  const common = { service, model: "m", billing: "free", input_tokens: 0 };
  await send(
    app,
    calls.map((each, id) => ({ ...common, id: `${id}`, ts: START + id * SECOND, ...each })),
  );
  return async (caps, { from = START, to = START + DAY, ...filters } = {}) =>
    whatIf(
      await datasetOf(app),
      { from, to, filters: { service: [service], ...filters } },
      { caps: () => caps, threshold: 0.005, limits: { general: DEFAULT_THRESHOLDS, services: {} } },
    );
}

const replies = (ending, reach, turns = 1) => ({ service: "s", route: "", model: "m", ending, reach, turns });

test("the estimate is Kaplan–Meier's on Freireich's 6-MP patients, as the textbooks give it", () => {
  const relapsed = [6, 6, 6, 7, 10, 13, 16, 22, 23].map((weeks) => replies("finished", weeks));
  const censored = [6, 9, 10, 11, 17, 19, 20, 25, 32, 32, 34, 35].map((weeks) => replies("capped", weeks));
  const replay = new Replay([...relapsed, ...censored], () => true);
  const survival = [6, 7, 10, 13, 16, 22, 23].map((weeks) => (replay.under(weeks).estimate.likely / 21).toFixed(3));
  expect(survival).toEqual(["0.857", "0.807", "0.753", "0.690", "0.627", "0.538", "0.448"]);
  expect(replay.under(36).estimate).toBeUndefined();
});

test("the interval lies within the bounds, and holds the truth about 19 times in 20", () => {
  const random = new Random("coverage");
  const held = times(300, () => {
    const needs = times(1500, () => random.around(900, 0.9));
    const ran = needs.map((need) => {
      const cap = random.pick([1000, 1000, 1000, 1000, 2000, 2000, 16_000]);
      return replies(need > cap ? "capped" : "finished", Math.min(need, cap));
    });
    const { least, estimate, most } = new Replay(ran, () => true).under(4000);
    const figures = [least, estimate.low, estimate.likely, estimate.high, most];
    expect(figures).toEqual(figures.toSorted((a, b) => a - b));
    const truth = needs.filter((need) => need > 4000).length;
    return Number(estimate.low <= truth && truth <= estimate.high);
  });
  expect(sum(held)).toBeGreaterThan(270);
  expect(sum(held)).toBeLessThan(298);
});

test("like turns in another env give the share cut, the lowest round cap and its cost, rolled up or not", async () => {
  // In 1,000 turns, 100 need from 1,010 to 2,000 tokens, evenly.
  const needs = times(1000, (index) => (index < 900 ? 500 : 1000 + 10 * (index - 899)));
  const ask = await given([
    ...needs.map((need) => call(need, 8000, { env: "canary", version: "2" })),
    ...needs.map((need) => call(need, 1000, { env: "prod", version: "1" })),
  ]);
  const answer = await ask([1500], { env: ["prod"], version: ["1"] });
  const costUnder = (cap) => sum(needs.map((need) => Math.min(need, cap))) / 1e5;
  expect(answer).toMatchObject({
    turns: 1000,
    cap_in_use: 1000,
    free_cost: { cost_usd: expect.closeTo(costUnder(1000), 9) },
    caps: [
      {
        cut_share: { least: 0, likely: expect.closeTo(0.05, 9), most: 0.1 },
        free: { added_usd: { likely: expect.closeTo(costUnder(1500) - costUnder(1000), 9) } },
      },
    ],
    suggested_cap: 2000,
    suggested: { cut_share: { likely: 0 }, free_cost_usd: expect.closeTo(costUnder(2000), 9) },
    trial: null,
  });
  await new RollupBuilder(app.store).buildAll();
  expect(await ask([1500], { env: ["prod"], version: ["1"] })).toEqual(answer);
});

test("another route's or model's long replies, or a lone one, tell nothing, and the trial then does", async () => {
  const need = (index) => (index % 10 === 0 ? 2400 : 500);
  const before = [
    ...times(1000, (index) => call(need(index), 1000)),
    ...times(500, (index) => call(need(index), 8000, index < 250 ? { route: "other" } : { model: "other" })),
    call(1100, 8000),
  ];
  expect(await (await given(before))([3000])).toMatchObject({
    caps: [{ cut_share: { least: 0, likely: null, interval: null }, free: { added_usd: { likely: null } } }],
    suggested_cap: null,
    why_no_suggestion: "cannot_tell",
    trial: { cap: 4000, turns: 770 },
  });
  const after = await given([...before, ...times(770, (index) => call(need(index), 4000))]);
  expect(await after([3000])).toMatchObject({ suggested_cap: 2500, cap_in_use: 4000 });
});

test("cuts by the window or a gateway stay cut under any cap, and cost no more", async () => {
  const cut = { stop_reason: "length" };
  const ask = await given([
    ...times(94, () => call(500, 4000)),
    ...times(3, () => call(1024, 4000, cut)),
    ...times(2, () => call(700, 4000, { stop_reason: "model_context_window_exceeded" })),
    call(200, 4000, { ...cut, max_output_tokens: undefined, input_tokens: 7800, context_window: 8000 }),
  ]);
  expect(await ask([64_000])).toMatchObject({
    cut_by_other_limits: 6,
    caps: [{ cut_share: { least: 0.06, likely: 0.06, most: 0.06 }, free: { longer_turns: 0 } }],
    suggested_cap: null,
    why_no_suggestion: "other_limits",
  });
});

test("a gateway's limit that only the higher cap reveals awaits the capped replies too", async () => {
  const ask = await given([
    ...times(4000, (index) => call(index % 10 ? 500 : 5000, 1000)),
    ...times(100, (index) => (index % 10 ? call(500, 8000) : call(2048, 8000, { stop_reason: "length" }))),
  ]);
  expect(await ask([8000])).toMatchObject({
    caps: [{ cut_share: { likely: expect.closeTo(0.1, 9) } }],
    why_no_suggestion: "other_limits",
  });
});

test("the cap in use is that of the latest first attempts, even when the range has ended", async () => {
  const ask = await given([
    ...times(200, () => call(3000, 1500)),
    ...times(20, (index) => call(100, index === 19 ? 500 : 8000)),
    ...times(20, () => call(100, 16_000, { attempt: 2 })),
  ]);
  expect((await ask([1], { to: START + 100 * SECOND })).cap_in_use).toBe(8000);
});

test("the day before the range shows what a lowered cap cuts, and a healthy route gets no suggestion", async () => {
  const need = (index) => (index % 10 === 0 ? 2400 : 500);
  const ask = await given([
    ...times(1000, (index) => call(need(index), 8000, { ts: START - DAY + index })),
    ...times(100, (index) => call(need(index), 1000)),
  ]);
  expect(await ask([1])).toMatchObject({ turns: 100, suggested_cap: 2500 });
  const healthy = await given(times(100, () => call(500, 1000)));
  expect(await healthy([1])).toMatchObject({ suggested_cap: null, why_no_suggestion: "under_threshold" });
});
