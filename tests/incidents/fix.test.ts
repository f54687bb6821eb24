import { expect, test } from "vitest";
import { Random } from "@/lib/demo/random";
import { splitFreeCost } from "@/lib/queries/free-cost-split";
import { changeInterval, rateInterval, trendOf } from "@/lib/statistics/proportions";
import { HOUR } from "@/lib/time/units";
import { openTestApp } from "../support/app";
import { sendRecords } from "../support/send-records";
import { CUT, everyNth, FIXED, hourOf, rigOf, T0 } from "./rig";

const app = await openTestApp();
const rig = rigOf(app);

let services = 0;

/** An incident with an hour of turns on each side of its fix. */
async function fixed([earlier, varyEarlier], [later, varyLater], more = (_service: string) => [], fields = {}) {
  const service = `service-${services++}`;
  await sendRecords(app, [
    ...hourOf(service, T0, earlier, varyEarlier),
    ...hourOf(service, FIXED, later, varyLater),
    ...more(service),
  ]);
  return rig.open(service, { fixed_at: FIXED, ...fields });
}

const verdictOn = async (incident) =>
  (await rig.read(incident)).report.sections.find(({ id }) => id === "fix").blocks[0];

test("the intervals are those of Newcombe's worked examples", () => {
  const bounds = ({ low, high }) => [low, high].map((bound) => Number(bound.toFixed(4)));
  expect(bounds(rateInterval({ part: 81, whole: 263 }))).toEqual([0.2553, 0.3662]);
  expect(bounds(rateInterval({ part: 0, whole: 20 }))).toEqual([0, 0.1611]);
  expect(bounds(changeInterval({ part: 48, whole: 80 }, { part: 56, whole: 70 }))).toEqual([0.0524, 0.3339]);
  expect(rateInterval({ part: 0, whole: 0 })).toBeNull();
});

test.each([0.005, 0.02, 0.1, 0.5])("a fix that does nothing to a rate of %f is seldom credited", (rate) => {
  const random = new Random(1);
  const draw = (whole) => ({ whole, part: Array.from({ length: whole }).filter(() => random.chance(rate)).length });
  const trends = Array.from({ length: 1000 }, () =>
    trendOf(draw(random.between(10, 1000)), draw(random.between(10, 1000))),
  );
  expect(trends.filter((trend) => trend === "fell").length).toBeLessThan(40);
});

const retries = (service) =>
  hourOf(service, FIXED, 1000, () => ({ attempt: 2 }))
    .filter((_, index) => index % 5 === 0)
    .map((turn) => ({ ...turn, id: `${turn.id}-2` }));
const inChinese = (share: number, cut: boolean) => (index) =>
  index % share === 0 ? { tags: { lang: "zh" }, ...(cut && CUT) } : { tags: { lang: "en" } };
const AT_CAP = { output_tokens: 1500 };

test.each([
  ["good", "The fix worked: broken replies fell from 20% to 0%.", [500, everyNth(5)], [500]],
  [
    "warning",
    "The fix helped, but did not end it: broken replies fell from 20% to 10%.",
    [500, everyNth(5)],
    [500, everyNth(10)],
  ],
  ["critical", "The fix did not work: broken replies went from 20% to 20%", [500, everyNth(5)], [500, everyNth(5)]],
  ["critical", "The fix made it worse: broken replies rose from 20% to 50%.", [500, everyNth(5)], [500, everyNth(2)]],
  [
    "blind",
    "Too few turns to tell whether the fix worked: broken replies were 100 of 500 before it and 0 of 12 after.",
    [500, everyNth(5)],
    [12],
  ],
  [
    "blind",
    "Too few turns to tell whether the fix worked: broken replies were 5 of 500 before it and 0 of 60 after.",
    [500, everyNth(100)],
    [60],
  ],
  ["blind", "0 of 0 after", [500, everyNth(5)], [0]],
  ["info", "No reply broke", [200], [200]],
  ["good", "The fix worked: replies that stop at the cap fell from 20% to 0%.", [500, everyNth(5, AT_CAP)], [500]],
  ["blind", "but only 1 turn came with tag.lang = zh", [500, inChinese(5, true)], [500, inChinese(500, true)]],
  [
    "warning",
    "only because fewer turns came with tag.lang = zh",
    [500, inChinese(2, true)],
    [1000, inChinese(20, true)],
  ],
  [
    "warning",
    "Retries now hide the fault: undelivered replies fell from 20% to 0%",
    [300, everyNth(5)],
    [1000, everyNth(5)],
    retries,
  ],
])("%s: %s", async (style, text, before, after, more) => {
  expect(await verdictOn(await fixed(before, after, more))).toMatchObject({
    style,
    text: expect.stringContaining(text),
  });
});

test("a fix made as the range ends is judged on the turns after it", async () => {
  const incident = await fixed([500, everyNth(5)], [500], undefined, { to: FIXED });
  expect((await rig.read(incident)).figures).toMatchObject({
    outcomes: { turns: 500 },
    fix: { after: { to: FIXED + HOUR } },
  });
  expect((await verdictOn(incident)).style).toBe("good");
});

test("a wrong window is judged by its mismatches, beside the windows and durations", async () => {
  const startup = (service) => [{ type: "startup", ts: T0 - 1000, service, context_window: 1_000_000 }];
  const incident = await fixed(
    [60, () => ({ context_window: 200_000 })],
    [60, () => ({ context_window: 1_000_000, duration_ms: 20_000 })],
    startup,
  );
  const text = await rig.text(incident);
  expect(text).toContain("**60 of 120 turns ran with a context window other than the one declared.**");
  expect(text).toContain("The fix worked: mismatched windows fell from 100% to 0%.");
  expect(text).toContain("| Context window used | 200,000 | 1,000,000 | changed |");
  expect(text).toMatch(/\| Duration, median \| 2 s \(.*\) \| 20 s \(.*\) \| \+18 s /);
  expect(text).toContain("From the first mismatch it took 1 hour to the fix.");
});

// At $2.50 in and $10 out, this costs $0.0075.
const free =
  (changes = {}) =>
  () => ({ billing: "free", input_tokens: 1000, output_tokens: 500, ...changes });
const retryOfEach = (service) =>
  hourOf(service, FIXED, 50, (index) => ({ ...free()(), attempt: 2, id: `again-${index}` }));

test.each([
  ["longer replies are tokens, though output is dearer", free({ output_tokens: 1000 }), undefined, [0.005, 0, 0]],
  ["second calls are retries", free(), retryOfEach, [0, 0.0075, 0]],
  ["a cheaper model is price", free({ model: "gpt-4o-mini" }), undefined, [0, 0, -0.00705]],
  ["a higher reported cost is price", free({ cost_usd: 0.01 }), undefined, [0, 0, 0.0025]],
])("in the cost of a free turn, %s", async (_, later, more, parts) => {
  const { before, after } = (await rig.read(await fixed([50, free()], [50, later], more))).figures.fix;
  const { tokens, retries, price } = splitFreeCost(before.free.total, after.free.total);
  expect([tokens, retries, price]).toEqual(parts.map((part) => (part === 0 ? 0 : expect.closeTo(part, 9))));
});

test("without token counts, a change in cost is not put down to tokens or price", async () => {
  const reported = (cost_usd) => free({ input_tokens: undefined, output_tokens: undefined, cost_usd });
  expect(await rig.text(await fixed([50, reported(0.2)], [50, reported(0.3)]))).toContain(
    "rose from $0.20 to $0.30 (+50%). Without token counts, tokens and price cannot be told apart.",
  );
});
