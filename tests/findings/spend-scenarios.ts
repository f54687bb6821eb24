import type { Random } from "@/lib/demo/random";
import type { Simulated } from "@/lib/demo/simulated";
import { DAY, HOUR, type Span } from "@/lib/time/units";
import { type Fault, fault, type Innocent, innocent } from "./scenario";
import { ERROR, type Fields, type Scenario, times, turns } from "./traffic";

export const FREE = { billing: "free" };
export const PAID = { billing: "paid" };
export const HUGE = { model: "claude-opus-4-1", context_window: 200_000, input_tokens: 150_000 };

export const earlier = ({ from, to }: Span, by: number): Span => ({ from: from - by, to: to - by });
export const lastHour = ({ to }: Span): Span => ({ from: to - HOUR, to });

/** `count` turns in the same hours of each of the last `days` days. A turn costs about a cent. */
export function past(random: Random, span: Span, days: number, count: number, vary: () => Fields): Simulated[] {
  return times(days, (day) => turns(random, earlier(span, (day + 1) * DAY), count, vary)).flat();
}

/** Two ordinary days and a third, with `added` on top of it. */
const withAdded =
  (usual: (random: Random) => Fields, added: Scenario): Scenario =>
  (random, span) => [
    ...past(random, span, 2, 120, () => usual(random)),
    ...turns(random, span, 120, () => usual(random)),
    ...added(random, span),
  ];

const inLastHour =
  (count: number, fields: Fields): Scenario =>
  (random, span) =>
    turns(random, lastHour(span), count, () => fields);

const freeTurns =
  (later: Fields): Scenario =>
  (random, span) => [
    ...turns(random, earlier(span, span.to - span.from), 400, () => FREE),
    ...turns(random, span, 400, () => ({ ...FREE, ...later })),
  ];

/** Two days as `before` gives them, then one as `now` does. */
const changing =
  (before: [count: number, (random: Random) => Fields], now: typeof before): Scenario =>
  (random, span) => [
    ...past(random, span, 2, before[0], () => before[1](random)),
    ...turns(random, span, now[0], () => now[1](random)),
  ];

const costing =
  (cost_usd: number, fields: Fields = {}) =>
  () => ({ cost_usd, ...fields });
const oneInTwo = (random: Random): Fields => ({
  ...FREE,
  cost_usd: 0.02,
  ...(random.between(0, 1) && { user: "partner" }),
});
const ofThree = (random: Random): Fields => ({ ...FREE, cost_usd: 0.02, user: `u-${random.between(1, 3)}` });

export const faults: readonly Fault[] = [
  fault(
    "free turns that grew",
    "free_cost_rise",
    "warning",
    /A free turn .* times as much.*Turns have grown/,
    freeTurns({ input_tokens: 9000 }),
  ),
  fault(
    "free turns on a dearer model",
    "free_cost_rise",
    "warning",
    /Each token costs more/,
    freeTurns({ model: "claude-opus-4-1", context_window: 200_000 }),
  ),
  fault(
    "four times as many free turns",
    "free_cost_rise",
    "warning",
    /against a usual .* More turns are being served/,
    changing([200, costing(0.01, FREE)], [800, costing(0.01, FREE)]),
  ),
  fault(
    "a burst of huge paid calls",
    "spend_rise",
    "critical",
    /against a usual .*splits into price 8\d% and tokens per turn 1\d%.*went to claude-opus-4-1/,
    withAdded(() => PAID, inLastHour(60, { ...PAID, ...HUGE })),
  ),
  fault(
    "a flood of unlabelled calls",
    "spend_rise",
    "warning",
    /More turns are being served/,
    withAdded(costing(0.05), inLastHour(400, { cost_usd: 0.05 })),
  ),
  fault(
    "paid turns on a dearer model",
    "spend_rise",
    "warning",
    /Each token costs more/,
    changing([200, () => ({ ...PAID, input_tokens: 9000 })], [200, () => ({ ...PAID, ...HUGE, input_tokens: 9000 })]),
  ),
  fault(
    "a storm of retries",
    "spend_rise",
    "warning",
    /More calls are retries/,
    withAdded(costing(0.05), inLastHour(400, { cost_usd: 0.05, attempt: 2 })),
  ),
  fault(
    "a burst on a new route",
    "spend_rise",
    "warning",
    /went to claude-opus-4-1 on \S+\/digest/,
    withAdded(() => PAID, inLastHour(10, { ...HUGE, route: "digest" })),
  ),
  fault(
    "one user who drains the free tier",
    "heavy_user",
    "warning",
    /^One user took 9\d(\.\d)?% of the free spend.*On a usual day they took 0%/,
    withAdded(costing(0.05, FREE), inLastHour(400, { ...FREE, cost_usd: 0.05, user: "anon-77" })),
  ),
  fault(
    "one user who doubles the free spend",
    "heavy_user",
    "warning",
    /^One user took 50% /,
    withAdded(costing(0.05, FREE), inLastHour(30, { ...FREE, cost_usd: 0.05, user: "anon-78" })),
  ),
  fault(
    "stop reasons that no longer come",
    "blind_spot",
    "warning",
    /no stop reason.*used to send them/,
    (random, span) => turns(random, span, 200, (progress) => progress > 0.5 && { stop_reason: undefined }),
  ),
  fault(
    "stop reasons in a logger's own words",
    "blind_spot",
    "info",
    /They give “all_good”\. Send the provider's own word[^_]*$/,
    (random, span) => turns(random, span, 50, () => ({ stop_reason: "all_good" })),
  ),
  fault(
    "a model with no price",
    "blind_spot",
    "info",
    /are unpriced.*Add a price for home-made in Settings, which reprices history\. Or send/,
    (random, span) => turns(random, span, 50, () => ({ model: "home-made" })),
  ),
  fault(
    "a priced model with no counts",
    "blind_spot",
    "info",
    /understated\. Log input_tokens and output_tokens on every turn\. Or send/,
    (random, span) => turns(random, span, 50, () => ({ input_tokens: undefined, output_tokens: undefined })),
  ),
];

const mondayMorning: Scenario = (random, span) =>
  [7, 6, 5, 4, 3, 2, 1, 0].flatMap((ago) =>
    turns(random, earlier(span, ago * DAY), ago === 1 || ago === 2 ? 10 : 80, costing(0.5, FREE)),
  );

const launchDay: Scenario = (random, span) => [
  ...past(random, span, 1, 10, costing(0.1, FREE)),
  ...turns(random, span, 600, costing(0.1, FREE)),
];

/** It comes an hour later every other night, under one user, and its turns are long. */
const nightlyBatch: Scenario = (random, span) =>
  [2, 1, 0].flatMap((ago) => {
    const day = earlier(span, ago * DAY);
    const run = earlier(lastHour(day), (1 + (ago % 2)) * HOUR);
    // The first night follows no other, so it has nothing to stand out from either.
    const ordinary = ago === 2 ? { from: run.to, to: day.to } : day;
    return [
      ...turns(random, ordinary, 100, costing(0.01, FREE)),
      ...turns(random, run, 80, costing(0.4, { ...FREE, user: "nightly" })),
    ];
  });

export const innocents: readonly Innocent[] = [
  innocent("the morning's rise in free turns", "free_cost_rise", (random, span) =>
    [0, DAY].flatMap((ago) => {
      const day = earlier(span, ago);
      return [
        ...turns(random, earlier(day, day.to - day.from), 100, () => FREE),
        ...turns(random, day, 500, () => FREE),
      ];
    }),
  ),
  innocent("a Monday morning after a quiet weekend", "spend_rise", mondayMorning),
  innocent("the launch day of a new service", "spend_rise", launchDay),
  innocent("a nightly batch", "spend_rise", nightlyBatch),
  innocent("a weekly batch", "spend_rise", (random, span) => [
    ...past(random, span, 6, 20, costing(0.01)),
    ...[0, 7 * DAY].flatMap((ago) => turns(random, earlier(span, ago), 100, costing(0.5))),
  ]),
  innocent("traffic that moves to another route", "spend_rise", (random, span) => [
    ...changing([100, costing(0.5)], [10, costing(0.5)])(random, span),
    ...changing([20, costing(0.5, { route: "next" })], [110, costing(0.5, { route: "next" })])(random, span),
  ]),
  innocent("a tenfold rise of a few dollars", "spend_rise", changing([40, () => PAID], [400, () => PAID])),
  innocent("a user who was always large, on a busy day", "heavy_user", changing([200, oneInTwo], [400, oneInTwo])),
  innocent(
    "a service with three users, one of them busy",
    "heavy_user",
    withAdded(ofThree, inLastHour(55, { ...FREE, cost_usd: 0.02, user: "u-1" })),
  ),
  innocent(
    "a paying user who is busy",
    "heavy_user",
    withAdded(() => FREE, inLastHour(300, { ...PAID, user: "customer" })),
  ),
  innocent(
    "a busy hour of turns with no user",
    "heavy_user",
    withAdded(costing(0.05, FREE), inLastHour(40, { ...FREE, cost_usd: 0.05, user: undefined })),
  ),
  innocent("a few timeouts with no counts", "blind_spot", (random, span) =>
    turns(
      random,
      span,
      400,
      () => random.between(1, 50) === 1 && { ...ERROR, input_tokens: undefined, output_tokens: undefined },
    ),
  ),
  innocent("an import that ends", "blind_spot", (random, span) =>
    turns(random, { ...span, to: (span.from + span.to) / 2 }, 600),
  ),
];
