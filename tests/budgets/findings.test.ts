import { hash } from "node:crypto";
import { afterEach, expect, test, vi } from "vitest";
import { readStatuses } from "@/lib/budgets/status";
import { eraseUser, finishErasures } from "@/lib/data/erasure";
import { DETECTORS } from "@/lib/findings/evaluation/detectors";
import { changeThresholds } from "@/lib/findings/thresholds";
import { datasetOf } from "@/lib/server/app";
import { addBudget, changeBudget, listBudgets, removeBudget } from "@/lib/settings/budgets";
import { DAY, HOUR, iso, MINUTE, NO_END } from "@/lib/time/units";
import { listening, tick } from "../alerts/rig";
import { emptyStores } from "../data/figures";
import { problemsIn, rollUp } from "../findings/world";
import { openTestApp } from "../support/app";
import { sendRecords } from "../support/send-records";

const app = await openTestApp();
afterEach(async () => {
  vi.restoreAllMocks();
  await emptyStores(app);
});

/** A time in May 2026, which begins on a Friday and so touches five weeks. */
const may = (date: number, hour = 0) => Date.UTC(2026, 4, date, hour);
const JUNE = may(32);
const ALL_TIME = { from: 0, to: NO_END };

/** A turn of $1 at ten past each hour. */
function hourly(service: string, from: number, to: number, fields = {}) {
  const turn = (ts: number) => ({ ts, service, model: "gpt-4o", stop_reason: "stop", cost_usd: 1, ...fields });
  return sendRecords(
    app,
    Array.from({ length: (to - from) / HOUR }, (_, hour) => turn(from + hour * HOUR + 10 * MINUTE)),
  );
}
const budgetFor = (filters, usd: number, period = "month") => addBudget(app.settings, { filters, period, usd });

async function budgetProblems(filters, now: number) {
  const problems = await problemsIn(app, filters, ALL_TIME, now);
  return problems.filter(({ findings }) => findings.some(({ title }) => title.includes("budget")));
}
const episodesIn = async (filters, now: number) =>
  (await budgetProblems(filters, now))
    .flatMap(({ episodes }) => episodes)
    .map(({ title, severity, began, resolved_at }) => ({ title, severity, began, resolved_at }));
const statusOf = async (budget, now: number) =>
  (await readStatuses(app.settings, await datasetOf(app), [budget], now))[0];

test("a month is one episode and one alert, from its warning through its passing to its end", async () => {
  const [filters, hook] = [{ service: ["story"] }, await listening(app, { service: "story" })];
  const budget = await budgetFor(filters, 600);
  await hourly("story", may(-8), may(2), { route: "early" });
  await tick(app, may(2) - 45 * MINUTE);
  const [{ head: warning }] = await budgetProblems(filters, may(2) - 45 * MINUTE);
  expect(warning).toMatchObject({
    kind: "budget",
    severity: "warning",
    title: "Turns on story are heading for $744.00 in May 2026 (UTC), past the monthly budget of $600.00.",
    turns: 24,
  });
  expect(await statusOf(budget, may(2))).toMatchObject({
    state: "at_risk",
    finding: warning.id,
    spent: { turns: 24, cost_usd: 24 },
    forecast_usd: 744,
  });

  for (const [from, to] of [
    [2, 12],
    [12, 20],
    [20, 27],
  ]) {
    await hourly("story", may(from), may(to), { route: "late" });
    await tick(app, may(to) - 45 * MINUTE);
  }
  const [{ head: passed, episodes }, ...others] = await budgetProblems(filters, may(27));
  expect([passed, episodes.length, others]).toMatchObject([
    {
      id: warning.id,
      episode: warning.episode,
      state: "open",
      title: "Turns on story cost $624.00 in May 2026 (UTC), past the monthly budget of $600.00.",
      advice: "Limit these turns, or raise the budget in Cost › Budgets. The largest part is story/late, at $600.00.",
      onset: { at: iso(may(26) + 10 * MINUTE) },
      impact: { turns: 624, cost_usd: 624, cost_is: "spent" },
    },
    1,
    [],
  ]);

  // Nothing more arrives, and the month ends in a week that has no turns.
  await tick(app, JUNE + 8 * DAY);
  const ended = await episodesIn(filters, JUNE + 8 * DAY);
  expect(ended).toEqual([
    { title: passed.title, severity: "critical", began: passed.onset.at, resolved_at: iso(JUNE) },
  ]);
  const told = hook.bodies().filter(({ finding }) => finding.kind === "budget");
  expect(told.map(({ event, severity }) => `${event} ${severity}`)).toEqual([
    "firing warning",
    "worsened critical",
    "resolved critical",
  ]);

  await rollUp(app);
  await app.settings.evaluatedWeek.deleteMany();
  expect(await episodesIn(filters, JUNE + 8 * DAY)).toEqual(ended);
});

test("a change to a budget, a price or an early turn judges it again, and a budget runs no other detector", async () => {
  const [filters, now] = [{ service: ["changed"] }, may(29)];
  await hourly("changed", may(1), may(1, 2), { cost_usd: 40 });
  await hourly("changed", may(28), may(28, 1), {
    model: "own-model",
    cost_usd: null,
    input_tokens: 1e6,
    output_tokens: 0,
  });
  const severities = async () => (await episodesIn(filters, now)).map(({ severity }) => severity);
  expect(await severities()).toEqual([]);

  const other = vi.spyOn(DETECTORS, "truncation");
  const { id } = await budgetFor(filters, 79);
  expect(await episodesIn(filters, now)).toMatchObject([{ title: expect.stringContaining("cost at least $80.00") }]);
  await changeBudget(app.settings, id, { usd: 90 });
  expect([await severities(), other.mock.calls.length]).toEqual([[], 0]);

  await app.settings.price.create({ data: { model: "own-model", from: "2026-01-01", input: 11, output: 0 } });
  expect(await severities()).toEqual(["critical"]);
  await changeBudget(app.settings, id, { usd: 100 });
  await hourly("changed", may(1, 2), may(1, 3), { cost_usd: 10 });
  expect(await episodesIn(filters, now)).toMatchObject([{ began: iso(may(28) + 10 * MINUTE), resolved_at: null }]);
  await removeBudget(app.settings, id);
  expect(await severities()).toEqual([]);
});

test("a warning ends in weeks that have no turns", async () => {
  const march = (date: number) => Date.UTC(2026, 2, date);
  await budgetFor({ service: ["paused"] }, 500);
  await hourly("paused", march(1), march(7));
  await hourly("paused", march(30), march(30) + HOUR);
  const [only, ...others] = await episodesIn({ service: ["paused"] }, march(31));
  expect([only.severity, others]).toEqual(["warning", []]);
  expect(only.resolved_at).toMatch(/^2026-03-0[789]/);
});

test("a budget for several services is one finding, which a filter shows only if it takes them all", async () => {
  const now = may(5);
  for (const service of ["left", "right"])
    await hourly(service, may(4), may(4, 3), { tags: { team: "red" }, env: "prod" });
  await budgetFor({ service: ["left", "right"] }, 5, "day");
  await budgetFor({ "tag.team": ["red"] }, 4, "day");
  const seen = async (filters) =>
    (await budgetProblems(filters, now)).map(({ head }) => [head.title, head.turns]).sort();
  const both = ["Turns on left and right cost $6.00 on 2026-05-04 (UTC), past the daily budget of $5.00.", 2];
  const red = ["Turns with tag.team red cost $6.00 on 2026-05-04 (UTC), past the daily budget of $4.00.", 2];
  expect(await seen({})).toEqual([both, red]);
  expect(await seen({ env: ["prod"] })).toEqual([both, red]);
  expect(await seen({ service: ["left", "right", "other"] })).toEqual([both]);
  expect(await seen({ "tag.team": ["red"] })).toEqual([red]);
  for (const filters of [{ service: ["left"] }, { env: ["staging"] }]) expect(await seen(filters)).toEqual([]);
});

test("removing a budget ends its own alert, and says why", async () => {
  const [filters, hook] = [{ service: ["twice"] }, await listening(app, { service: "twice" })];
  const [first] = [await budgetFor(filters, 1, "day"), await budgetFor(filters, 2, "day")];
  await hourly("twice", may(6), may(6, 3));
  const now = may(6, 2) + 15 * MINUTE;
  await tick(app, now);
  await removeBudget(app.settings, first.id);
  await tick(app, now);
  expect(hook.bodies().map(({ event, reason }) => [event, reason ?? null])).toEqual([
    ["firing", null],
    ["firing", null],
    ["resolved", "budgets"],
  ]);
});

test("the daily free budget keeps its id, and warns like any other", async () => {
  const filters = { service: ["free"] };
  await hourly("free", may(8), may(10, 5), { billing: "free" });
  await changeThresholds(app.settings, { free_daily_budget_usd: 10 }, "free");
  const [{ head }] = await budgetProblems(filters, may(10, 5));
  expect(head).toMatchObject({
    id: `free-cost-rise-${hash("sha256", '["budget",null,"free",null,null,null,null]').slice(0, 12)}`,
    kind: "free_cost_rise",
    severity: "warning",
    scope: { service: ["free"], billing: ["free"] },
  });
  expect(head.title).toContain(
    "Free turns on free are heading for $24.00 on 2026-05-10 (UTC), past the daily budget of $10.00.",
  );
});

test("a plan or a refund that arrives later moves spend into and out of a budget", async () => {
  const [filters, now] = [{ service: ["billed"] }, may(8)];
  const budget = await budgetFor({ ...filters, billing: ["free"] }, 2);
  await hourly("billed", may(7), may(7, 2), { user: "u" });
  await hourly("billed", may(7, 2), may(7, 3), { user: "u", request_id: "last" });
  const bill = (fields) => sendRecords(app, [{ type: "billing", service: "billed", ...fields }]);
  const read = async () => [
    (await statusOf(budget, now)).spent.cost_usd,
    (await episodesIn(filters, now)).map(({ severity }) => severity),
  ];
  expect(await read()).toEqual([0, []]);
  await bill({ ts: may(1), user: "u", billing: "free" });
  expect(await read()).toEqual([3, ["critical"]]);
  await bill({ ts: may(7, 4), request_id: "last", billing: "refunded" });
  expect(await read()).toEqual([2, []]);
});

test("spend that cannot be seen is never within its budget", async () => {
  const UNPRICED = { model: "no-such-model", cost_usd: null, input_tokens: 10, output_tokens: 10 };
  await hourly("dark", may(11), may(12), UNPRICED);
  await hourly("dim", may(11), may(11, 2), UNPRICED);
  await hourly("dim", may(11, 2), may(12));
  const read = async (service: string, usd: number, now = may(12) - MINUTE) => {
    const { state, unknown_because, spent } = await statusOf(await budgetFor({ service: [service] }, usd, "day"), now);
    return [state, unknown_because, spent.cost_usd, spent.unpriced_turns];
  };
  expect(await read("dark", 100)).toEqual(["unknown", "unpriced", null, 24]);
  expect(await read("dark", 100, may(12))).toEqual(["unknown", "unpriced", 0, 0]);
  expect(await read("dim", 100)).toEqual(["within", null, 22, 2]);
  expect(await read("dim", 23)).toEqual(["unknown", "unpriced", 22, 2]);
  expect(await read("mistyped", 100)).toEqual(["unknown", "no_turns", 0, 0]);

  const budget = await budgetFor({ service: ["dim"] }, 1e6);
  await app.settings.retention.create({ data: { id: 1, days: 7, changedBy: "admin", changedAt: new Date() } });
  const status = await statusOf(budget, may(12));
  expect(status).toMatchObject({ state: "unknown", unknown_because: "retention" });
});

test("an erased user leaves every budget, and one that was theirs alone goes", async () => {
  const user = "anon-forget-me";
  await hourly("people", may(13), may(13, 3), { user });
  await budgetFor({ user: [user] }, 1, "day");
  const shared = await budgetFor({ service: ["people"], user: [user, "stays"] }, 1, "day");
  const titles = (await budgetProblems({}, may(14))).map(({ title }) => title.replace(/ cost .*/, "")).sort();
  expect(titles).toEqual(["Turns of 1 user", "Turns of 2 users on people"]);

  await eraseUser(app, { user }, "admin");
  await finishErasures(app);
  expect(await listBudgets(app.settings)).toEqual([{ ...shared, filters: { service: ["people"], user: ["stays"] } }]);
  expect(JSON.stringify(await app.settings.evaluatedWeek.findMany())).not.toContain(user);

  // This one has no turns, and is known by the budget alone.
  await eraseUser(app, { user: "stays" }, "admin");
  expect(await listBudgets(app.settings)).toEqual([]);
});
