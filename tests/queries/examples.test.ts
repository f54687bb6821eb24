import { beforeAll, describe, expect, test } from "vitest";
import { splitOf } from "@/lib/queries/breakdown";
import { completeness } from "@/lib/queries/completeness";
import { cost } from "@/lib/queries/cost";
import { markers } from "@/lib/queries/markers";
import { outputLengths } from "@/lib/queries/output-lengths";
import { readParameters } from "@/lib/queries/parameters";
import { truncation } from "@/lib/queries/truncation";
import { readTurnSearch } from "@/lib/queries/turn-search";
import { allTurns, listTurns } from "@/lib/queries/turns";
import { tagNames, valuesOf } from "@/lib/queries/values";
import { windows } from "@/lib/queries/windows/windows";
import { datasetOf } from "@/lib/server/app";
import { RollupBuilder } from "@/lib/store/rollups/builder";
import { LENGTHS } from "@/lib/store/rollups/definitions";
import { planRead } from "@/lib/store/rollups/plan";
import { DENSE_ROWS } from "@/lib/store/rollups/rollup";
import { DAY, HOUR, MINUTE } from "@/lib/time/units";
import { openTestApp } from "../support/app";
import { sendRecords } from "../support/send-records";

const T = Date.UTC(2026, 2, 1, 12);
const app = await openTestApp();

let services = 0;

/** Stores the records under a service of their own, and gives what a question about them starts from. */
async function given(records) {
  const service = `service-${services++}`;
  await sendRecords(
    app,
    records.map((record, index) => ({ id: `id-${index}`, ts: T, model: "gpt-4o", ...record, service })),
  );
  return [await datasetOf(app), { from: T - DAY, to: T + DAY, filters: { service: [service] } }] as const;
}

const times = (length, record) => Array.from({ length }, () => record);
const stop = { stop_reason: "stop" };

describe("a pending restart", () => {
  const startup = { type: "startup", ts: T - 2 * HOUR, instance: "a", context_window: 200_000 };
  const config = { ...startup, type: "config", ts: T - HOUR };
  const wider = { context_window: 1_000_000 };
  const turn = { ...stop, instance: "a", context_window: 200_000 };

  test.each([
    ["a new window", true, [{ ...config, ...wider }]],
    ["a new model", true, [{ ...config, model: "gpt-5" }]],
    ["a change for the whole fleet", true, [{ ...config, ...wider, instance: undefined }]],
    ["the same values under another spelling", false, [{ ...config, model: "openai/GPT-4o" }]],
    ["another instance's config", false, [{ ...config, ...wider, instance: "b" }]],
    [
      "a change that was taken back",
      false,
      [
        { ...config, ...wider },
        { ...config, ts: T - MINUTE },
      ],
    ],
    [
      "a change that a later start read",
      false,
      [
        { ...config, ...wider },
        { ...startup, ...wider, ts: T - MINUTE },
      ],
    ],
  ])("%s: %s", async (_, pending, records) => {
    const [row] = await windows(...(await given([startup, turn, ...records])), false);
    expect(row.restart_pending).toBe(pending);
  });
});

test("a window is held to the startup that names most, within one start only", async () => {
  const line = (minutesBefore, context_window, named = {}) => {
    return { type: "startup", ts: T - minutesBefore * MINUTE, model: undefined, context_window, ...named };
  };
  const turn = { ...stop, instance: "a", context_window: 1 };
  const declared = async (...lines) => (await windows(...(await given([turn, ...lines])), false))[0].declared;
  expect(await declared(line(6, 100, { model: "gpt-4o" }), line(1, 200, { instance: "a" }))).toBe(100);
  expect(await declared(line(7, 100, { model: "gpt-4o" }), line(1, 200, { instance: "a" }))).toBe(200);
  expect(await declared(line(0, 100), line(-1, 200))).toBe(100);
});

test("pages of turns neither skip nor repeat those that share a millisecond", async () => {
  const [data, selection] = await given(times(25, stop));
  const ids = [];
  for (let cursor = ""; cursor !== null;) {
    const page = await listTurns(data, selection, readTurnSearch(new URLSearchParams({ cursor })), 7);
    ids.push(...page.turns.map((turn) => turn.id));
    cursor = page.next;
  }
  expect(ids).toEqual(
    Array.from({ length: 25 }, (_, index) => `id-${index}`)
      .sort()
      .reverse(),
  );
});

test("a search finds old matches behind many newer turns, and an export has every turn once", async () => {
  const recent = Array.from({ length: 24_000 }, (_, index) => ({ ...stop, ts: T - 20 * (index >> 1) }));
  const [data, selection] = await given([{ ...stop, ts: T - 20 * HOUR, output_tokens: 7 }, ...recent]);
  const search = readTurnSearch(new URLSearchParams("output_tokens=5..9"));
  expect((await listTurns(data, selection, search, 10)).turns.map((turn) => turn.id)).toEqual(["id-0"]);

  const exported = [];
  for await (const page of allTurns(data, selection, {})) exported.push(...page.map((turn) => turn.id));
  expect([exported.length, new Set(exported).size]).toEqual([24_001, 24_001]);
});

test("the indexes on user and session never bring back a copy that was replaced", async () => {
  const [, selection] = await given([{ ...stop, user: "before", session: "before" }]);
  const [service] = selection.filters.service;
  await sendRecords(app, [{ ...stop, id: "id-0", ts: T, service, model: "gpt-4o", user: "after", session: "after" }]);
  const data = await datasetOf(app);
  for (const field of ["user", "session"]) {
    const found = async (value) =>
      (await listTurns(data, { ...selection, filters: { [field]: [value] } }, {}, 5)).turns;
    expect([(await found("before")).length, (await found("after")).length]).toEqual([0, 1]);
  }
});

test("worst first keeps a small faulty group over a large healthy one", async () => {
  const faulty = { model: "o3", stop_reason: "length", billing: "free", cost_usd: 1 };
  const [data, selection] = await given([...times(5, { ...stop, cost_usd: 9 }), faulty]);
  for (const read of [truncation, cost]) {
    const first = async (worstFirst) =>
      (await read(data, selection, { groupBy: ["model"], limit: 1, worstFirst })).rows[0];
    expect([(await first(false)).group, (await first(true)).group]).toEqual([{ model: "gpt-4o" }, { model: "o3" }]);
  }
});

test("values, tag names and field counts are the same before and after rolling up", async () => {
  const tagged = { ...stop, instance: "Альфа", text_length: 3, tags: { lang: "zh" } };
  const reading = { type: "context", instance: "Альфа", context_window: 9 };
  const [, selection] = await given([tagged, tagged, { output_tokens: 1 }, reading]);
  for (const prepare of [() => undefined, () => new RollupBuilder(app.store).buildAll()]) {
    await prepare();
    const data = await datasetOf(app);
    expect(await valuesOf(data, selection, "tag.lang", "", 5)).toEqual([
      { value: "zh", turns: 2 },
      { value: null, turns: 1 },
    ]);
    expect((await valuesOf(data, selection, "instance", "аль", 5)).map(({ value }) => value)).toEqual(["Альфа"]);
    expect(await tagNames(data, selection)).toEqual(["lang"]);
    const { total } = await completeness(data, selection);
    expect(total).toMatchObject({ turns: 3, with_stop_reason: 2, with_text_length: 2, with_output_tokens: 1 });
  }
});

test("a filter hides only the markers that name another place", async () => {
  const [data, selection] = await given([
    { type: "marker", title: "everywhere" },
    { type: "marker", title: "prod", env: "prod", ts: T + 1 },
    { type: "marker", title: "staging", env: "staging" },
  ]);
  const shown = await markers(data, { ...selection, filters: { ...selection.filters, env: ["prod"], user: ["u"] } });
  expect(shown.map(({ title }) => title)).toEqual(["everywhere", "prod"]);
});

test.each([
  ["from=yesterday", "from"],
  ["from=2026-03-02&to=2026-03-01", "from"],
  ["to=1&to=2", "to"],
  ["tz=Nowhere", "tz"],
  ["interval=90s", "interval"],
  ["interval=1m&from=2025-01-01&to=2026-01-01", "interval"],
  ["limit=10001", "limit"],
  ["group_by=id", "group_by"],
  ["outcome=fine", "outcome"],
  ["billing=gratis", "billing"],
  ["modle=gpt-4o", "modle"],
])("%s is refused, naming %s", async (query, name) => {
  const data = await datasetOf(app);
  expect(() => splitOf(data, readParameters(new URLSearchParams(query)))).toThrow(
    expect.objectContaining({ status: 400, message: expect.stringMatching(`^${name}: `) }),
  );
});

describe("a flood from a huge fleet", () => {
  const minute = { from: T + 5 * DAY, to: T + 5 * DAY + MINUTE, filters: {} };
  beforeAll(async () => {
    const turn = (index) => ({
      ...stop,
      ts: minute.from,
      instance: `pod-${index % 60_000}`,
      output_tokens: index % 900,
    });
    await given(Array.from({ length: DENSE_ROWS }, (_, index) => turn(index)));
  });

  test("gets a piece for one minute even where hours are usual, with the same figures", async () => {
    const raw = await outputLengths(await datasetOf(app), minute);
    await new RollupBuilder(app.store).buildAll();
    const data = await datasetOf(app);
    expect(planRead(data, LENGTHS, [minute], []).raw).toEqual([]);
    expect(await outputLengths(data, minute)).toEqual({ ...raw, turns: DENSE_ROWS });
  });

  test("has its instances counted, but not listed", async () => {
    const data = await datasetOf(app);
    expect(await windows(data, minute, false)).toMatchObject([{ instances: 60_000 }]);
    await expect(windows(data, minute, true)).rejects.toThrow("instance gives 60,000 rows, and the limit is 50,000");
  });
});
