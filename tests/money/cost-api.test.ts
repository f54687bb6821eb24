import { parse } from "csv-parse/sync";
import { beforeAll, expect, test } from "vitest";
import { TestServer } from "../support/server";

const T = Date.UTC(2025, 10, 15, 12);
const RANGE = { from: "2025-10-01", to: "2026-01-01" };

let server: TestServer;
beforeAll(async () => {
  server = await TestServer.start();
  return () => server.close();
});

let services = 0;

/** Each turn costs $0.01 at gpt-4o's price, unless it says otherwise. Gives the question that selects them. */
async function given(turns) {
  const service = `service-${services++}`;
  const usual = { ts: T, provider: "openai", model: "gpt-4o", input_tokens: 2000, output_tokens: 500 };
  await server.send(
    turns.map((turn, index) => ({ id: `id-${index}`, stop_reason: "stop", ...usual, ...turn })),
    { service },
  );
  return { ...RANGE, service };
}

async function csv(name, query) {
  const response = await server.request(`/api/v1/${name}?${new URLSearchParams({ ...query, format: "csv" })}`);
  expect(response.headers.get("content-type")).toContain("text/csv");
  return parse(await response.text(), { columns: true, bom: true });
}

const NO_COUNTS = { input_tokens: null, output_tokens: null };
const FREE = { billing: "free" };
const RETRY = { billing: "free", attempt: 2 };

test("tokens are summed whether or not they have a price, and are unknown where none was sent", async () => {
  const question = await given([
    { cache_read_tokens: 1000, cache_write_tokens: 200, reasoning_tokens: 50 },
    { cache_read_tokens: 30, cost_usd: 7 },
    { model: "in-house", provider: "vllm", output_tokens: null },
  ]);
  const { total, rows } = await server.read("cost", question);
  const tokens = (figures) =>
    ["input", "cache_read", "cache_write", "output", "reasoning"].map((kind) => figures[`${kind}_tokens`]);
  expect([total, ...rows].map(tokens)).toEqual([
    [6000, 1030, 200, 1000, 50],
    [4000, 1030, 200, 1000, 50],
    [2000, 0, 0, null, null],
  ]);
});

test("each order keeps its own first row under a limit, and the total covers the rest", async () => {
  const question = await given([
    ...[1, 2, 3].map(() => ({ user: "busy", billing: "paid" })),
    { user: "whale", billing: "paid", cost_usd: 40 },
    { user: "guest", billing: "free", cost_usd: 1 },
  ]);
  for (const [sort, user] of Object.entries({ "": "busy", turns: "busy", cost: "whale", free_cost: "guest" })) {
    const { total, rows } = await server.read("cost", { ...question, group_by: "user", limit: "1", sort });
    expect([total.cost_usd, rows.map(({ group }) => group)]).toEqual([41.03, [{ user }]]);
  }
});

test.each([
  ["a turn with no counts", [FREE, { ...FREE, ...NO_COUNTS }], 0.01, false],
  ["a model with no price", [FREE, { ...FREE, provider: "vllm", model: "in-house" }], 0.01, false],
  ["a retry", [FREE, RETRY], 0.02, false],
  ["a retry with no counts", [FREE, { ...RETRY, ...NO_COUNTS }], 0.01, true],
  ["a turn with no output count", [FREE, { ...FREE, output_tokens: null }], 0.0075, true],
  ["a paid turn with no output count", [FREE, { billing: "paid", output_tokens: null }], 0.01, false],
  ["nothing priced", [{ ...FREE, ...NO_COUNTS }], null, false],
])("the cost per free turn, with %s", async (_, turns, dollars, isLowerBound) => {
  const { total } = await server.read("cost", await given(turns));
  expect([total.cost_per_free_turn_usd, total.cost_per_free_turn_partial]).toEqual([dollars, isLowerBound]);
});

test("months follow the zone's calendar, through a change of its clocks", async () => {
  const times = [
    "2025-11-01T03:59:59.999Z",
    "2025-11-01T04:00:00Z",
    "2025-12-01T04:59:59.999Z",
    "2025-12-01T05:00:00Z",
  ];
  const question = { ...(await given(times.map((ts) => ({ ts })))), interval: "1mo", tz: "America/New_York" };
  const { total } = await server.read("cost", question);
  expect(total.series.map(({ start, cost_usd }) => [start, cost_usd])).toEqual([
    ["2025-10-01T04:00:00.000Z", 0.01],
    ["2025-11-01T04:00:00.000Z", 0.02],
    ["2025-12-01T05:00:00.000Z", 0.01],
  ]);
  expect((await csv("cost", question)).map(({ start, model, turns }) => [start, model, turns])).toEqual([
    ["2025-10-01T00:00:00-04:00", "gpt-4o", "1"],
    ["2025-11-01T00:00:00-04:00", "gpt-4o", "2"],
    ["2025-12-01T00:00:00-05:00", "gpt-4o", "1"],
  ]);
});

test("a CSV marks partial costs, leaves unknown ones empty, and keeps names as text", async () => {
  const question = await given([
    { ...FREE, tags: { team: "=1+1" } },
    { ...FREE, tags: { team: "视频, 组" }, output_tokens: null },
    { billing: "paid", ...NO_COUNTS },
  ]);
  const lines = await csv("cost", { ...question, group_by: "tag.team", sort: "cost" });
  const shown = ["tag.team", "cost_usd", "cost_partial", "free_cost_partial", "paid_cost_usd", "output_tokens"];
  expect(lines.map((line) => shown.map((name) => line[name]))).toEqual([
    ["'=1+1", "0.01", "false", "false", "0", "500"],
    ["视频, 组", "0.005", "true", "true", "0", ""],
    ["", "", "false", "false", "", ""],
  ]);
  expect((await csv("turns", question)).map(({ id, cost_usd, cost_partial }) => [id, cost_usd, cost_partial])).toEqual([
    ["id-2", "", "false"],
    ["id-1", "0.005", "true"],
    ["id-0", "0.01", "false"],
  ]);
});

test("a CSV has every row unless it is given a limit", async () => {
  const users = Array.from({ length: 1100 }, (_, index) => `user-${index}`);
  const question = { ...(await given(users.map((user) => ({ user })))), group_by: "user" };
  expect((await csv("cost", question)).map(({ user }) => user)).toEqual(users.toSorted());
  expect(await csv("cost", { ...question, limit: "3" })).toHaveLength(3);
  expect(await csv("cost", { ...question, user: "nobody" })).toEqual([]);
});

test.each([
  ["sort=price", "sort: expected one of cost, free_cost, turns"],
  ["format=xlsx", "format: expected one of json, csv"],
  ["interval=2mo", "interval: expected"],
])("%s is refused", async (query, message) => {
  const response = await server.request(`/api/v1/cost?${query}`);
  expect([response.status, (await response.json()).error.message]).toEqual([400, expect.stringContaining(message)]);
});
