import { describe, expect, test } from "vitest";
import { Random } from "@/lib/demo/random";
import { ingest } from "@/lib/ingest/ingest";
import { removeDailyTotals } from "@/lib/queries/daily-totals";
import { datasetOf } from "@/lib/server/app";
import { saveAmount } from "@/lib/statement/amounts";
import { readStatementParameters } from "@/lib/statement/parameters";
import { readStatement } from "@/lib/statement/statement";
import { RollupBuilder } from "@/lib/store/rollups/builder";
import { DAY, HOUR, iso } from "@/lib/time/units";
import { openTestApp } from "../support/app";
import { sendRecords } from "../support/send-records";

const app = await openTestApp();

let [ids, quarters] = [0, 0];

/** Each test has a month of its own, with an empty one on either side. */
function newMonth() {
  const start = Date.UTC(2020, 2 + 3 * quarters++);
  const month = iso(start).slice(0, 7);
  const date = (day) => iso(start + (day - 1) * DAY).slice(0, 10);
  const names = { provider: "openai", model: "gpt-4o" };
  const read = async (query = "") =>
    readStatement(
      await datasetOf(app),
      app.settings,
      readStatementParameters(new URLSearchParams(`month=${month}&${query}`), []),
    );
  return {
    start,
    date,
    read,
    billed: async (query) => (await read(query)).rows.map((row) => [row.provider, row.model, row.billed_usd]),
    turn: (day, cost_usd, more = {}) => {
      return { id: `t${ids++}`, ts: start + (day - 0.5) * DAY, service: "chat", ...names, cost_usd, ...more };
    },
    total: (day, cost_usd, more = {}) => ({ type: "daily_total", ts: date(day), ...names, cost_usd, ...more }),
    typeIn: (usd, more = {}) =>
      saveAmount(app.settings, { month, provider: "openai", model: "", service: "", usd, ...more }),
  };
}

const send = (...records) => sendRecords(app, records);
const spend = (turns, cost_usd) => ({ turns, cost_usd, unpriced_turns: 0, partial_turns: 0 });

async function sendTable(...lines) {
  async function* body() {
    yield Buffer.from(lines.join("\n"));
  }
  expect(await ingest(app.store, body(), new URLSearchParams())).toMatchObject({ accepted: lines.length - 1 });
}

test("a bill is explained day by day, and a day with no total is not a free one", async () => {
  const { turn, total, date, read } = newMonth();
  await send(turn(1, 10), turn(2, 4), turn(3, 13), turn(4, 7), turn(1, 99, { provider: "anthropic", model: "c" }));
  await send(total(1, 10.1, { requests: 1 }), total(2, 10, { requests: 3 }), total(3, 10), total(5, 2));
  const day = (n, billed_usd, requests, logged, difference_usd, parts) => {
    return { day: date(n), billed_usd, byok_usd: 0, requests, logged, difference_usd, parts };
  };
  const statement = await read();
  expect(statement.total).toMatchObject({ turns: 5, cost_usd: 133, billed_usd: 32.1 });
  expect(statement.bills).toEqual([
    {
      provider: "openai",
      billed_usd: 32.1,
      byok_usd: 0,
      typed: false,
      logged: spend(3, 27),
      uncovered: spend(1, 7),
      explained_usd: 24,
      explained_share: 24 / 32.1,
      difference_usd: 5.1,
      parts: true,
      days: [
        day(1, 10.1, 1, spend(1, 10), 0.1, false),
        day(2, 10, 3, spend(1, 4), 6, true),
        day(3, 10, null, spend(1, 13), -3, true),
        day(4, null, null, spend(1, 7), null, false),
        day(5, 2, null, spend(0, 0), 2, true),
      ],
      filters: { provider: ["openai"], model: ["gpt-4o"] },
    },
  ]);
});

test("a zone moves the rows' turns, and never the comparison", async () => {
  const { start, turn, total, read } = newMonth();
  await send(turn(0, 5, { ts: start - HOUR }), turn(1, 2), total(0, 5), total(1, 2));
  const [utc, seoul] = [await read(), await read("tz=Asia/Seoul")];
  expect(utc.rows).toMatchObject([{ cost_usd: 2, billed_usd: 2, previous: { cost_usd: 5, billed_usd: 5 } }]);
  expect(seoul.rows).toMatchObject([{ cost_usd: 7, billed_usd: 2, previous: { turns: 0, billed_usd: 5 } }]);
  expect(seoul.from).toBe(iso(start - 9 * HOUR));
  expect(seoul.bills).toEqual(utc.bills);
  expect(utc.bills).toMatchObject([{ explained_share: 1, parts: false }]);
});

test("turns with no price explain an unknown part, not none", async () => {
  const { turn, total, read } = newMonth();
  await send(turn(1, undefined, { model: "own-7", output_tokens: 5 }), total(1, 3, { model: "own-7" }));
  expect((await read()).bills).toMatchObject([{ explained_usd: null, explained_share: null, difference_usd: null }]);
});

test("totals count once, however they are sent again", async () => {
  const { date, read, start } = newMonth();
  const billed = async () => (await read()).total.billed_usd;
  const [plain, split] = [
    "date,model,usage,requests,prompt_tokens",
    "date,model,usage,requests,prompt_tokens,endpoint_id",
  ];
  const row = (usage, ...more) => [date(2), "a/m", usage, 5, 9, ...more].join();
  for (const _ of [1, 2]) await sendTable(plain, row(1), row(2), row(1));
  expect(await billed(), "two rows, one of them repeated").toBe(3);
  await sendTable(plain, row(4));
  expect(await billed(), "corrected").toBe(4);
  for (const endpoint of ["e1", "e2", "e1"]) await sendTable(split, row(2.5, endpoint));
  expect(await billed(), "by endpoint, a row at a time").toBe(5);
  await sendTable(`${plain},service`, row(5, "chat"));
  expect(await billed(), "again under a service").toBe(5);
  expect((await read()).total.turns).toBe(0);

  const span = { from: start, to: start + 31 * DAY };
  expect(await removeDailyTotals(app.store.engine, span, { provider: "openrouter", service: "chat" })).toBe(1);
  expect(await billed()).toBe(5);
  await removeDailyTotals(app.store.engine, span, { provider: "openrouter" });
  expect(await billed()).toBeNull();
});

test("an amount that is typed in outranks the totals, and the rows still add up", async () => {
  const { turn, total, typeIn, read, billed } = newMonth();
  await send(turn(1, 10), turn(9, 5), turn(1, 1, { model: "o3" }), total(1, 10), total(1, 1, { model: "o3" }));
  await typeIn(16, { model: "gpt-4o" });
  expect((await read()).bills).toMatchObject([{ billed_usd: 17, logged: spend(3, 16), explained_usd: 16 }]);
  await typeIn(20);
  await typeIn(8, { service: "chat" });
  expect(await billed("")).toEqual([
    ["openai", "gpt-4o", 16],
    ["openai", "o3", 1],
    ["openai", null, 3],
  ]);
  expect(await read()).toMatchObject({
    total: { billed_usd: 20 },
    bills: [{ billed_usd: 20, typed: true, explained_share: 0.8, uncovered: spend(0, 0) }],
  });
  expect((await read("service=chat")).total.billed_usd).toBe(8);
});

describe("names", () => {
  test("two snapshots of a model share its line, and a model that was never logged gets a row", async () => {
    const { turn, total, read } = newMonth();
    await send(turn(1, 2, { model: "gpt-4o-2024-08-06" }), turn(1, 1, { provider: "OpenAI" }), total(1, 3));
    await send(total(1, 4, { model: "whisper-1" }));
    expect(await read()).toMatchObject({
      rows: [
        { model: "whisper-1", turns: 0, cost_usd: 0, billed_usd: 4 },
        { model: "gpt-4o-2024-08-06", billed_usd: null, billed_with: { provider: "OpenAI", model: "gpt-4o" } },
        { model: "gpt-4o", billed_usd: 3 },
      ],
      bills: [{ explained_usd: 3 }],
    });
    expect(await read("model=gpt-4o")).toMatchObject({ bills: [], bills_cut_by: ["model"] });
  });

  test("OpenRouter's bill is for turns that name its upstream, and leaves calls on one's own key to that", async () => {
    const { turn, date, read, billed } = newMonth();
    const permaslug = "anthropic/claude-4.5-sonnet-20250929";
    await send(turn(1, 5, { provider: "Google", model: permaslug }), turn(1, 9, { provider: "Google", model: "g" }));
    await sendTable(
      "date,model,model_permaslug,usage,byok_usage_inference,requests",
      `${date(1)},anthropic/claude-sonnet-4.5,${permaslug},2,3,1`,
    );
    expect(await billed("")).toEqual([
      ["Google", "g", null],
      ["Google", permaslug, 2],
    ]);
    expect((await read()).bills).toMatchObject([{ byok_usd: 3, explained_share: 1, difference_usd: 0, parts: false }]);
  });

  test("a service narrows a table to its turns, unless it has none", async () => {
    const { turn, total, read } = newMonth();
    await send(turn(1, 1), turn(1, 2, { service: "search" }), total(1, 1, { service: "chat" }));
    await send(turn(1, 4, { provider: "groq" }), total(1, 4, { provider: "groq", service: "invoices" }));
    expect((await read()).bills).toMatchObject([
      { provider: "groq", logged: spend(1, 4), parts: false },
      { provider: "openai", logged: spend(1, 1), uncovered: spend(1, 2), parts: false },
    ]);
  });
});

describe("a filter shows only the amounts that it leaves whole", async () => {
  const { turn, total, typeIn, read } = newMonth();
  await send(
    turn(1, 1, { billing: "free", env: "prod" }),
    turn(1, 2, { model: "o3" }),
    turn(1, 4, { provider: "groq" }),
  );
  await send(total(1, 1), total(1, 2, { model: "o3" }), total(1, 4, { provider: "groq", service: "chat" }));
  await typeIn(5);

  test.each([
    ["", 9, 7, []],
    ["provider=openai", 5, 3, []],
    ["model=o3", 2, 2, ["model"]],
    ["service=chat", 4, 4, ["service"]],
    ["service=other", null, 0, ["service"]],
    ["env=prod", null, 0, ["env"]],
    ["env=", null, 0, ["env"]],
    ["billing=free", null, 0, ["billing"]],
    ["tag.lang=en", null, 0, ["tag.lang"]],
  ])("?%s", async (query, billed, logged, cutBy) => {
    const { total, bills, bills_cut_by } = await read(query);
    const compared = bills.reduce((sum, bill) => sum + bill.logged.cost_usd, 0);
    expect([total.billed_usd, compared, bills_cut_by]).toEqual([billed, logged, cutBy]);
  });
});

test.each([1, 2])("seed %i: every figure is a plain sum, in any order and with resends", async (seed) => {
  const { start, turn, total, date, read } = newMonth();
  const random = new Random(seed);
  const place = () => ({ provider: random.pick(["openai", "groq"]), model: random.pick(["a", "b", "c"]) });
  // Eighths of a dollar add up exactly.
  const usd = () => random.between(0, 80) / 8;
  const turns = Array.from({ length: 300 }, () =>
    turn(0, usd(), {
      ...place(),
      ts: start + random.between(-3 * 24, 8 * 24) * HOUR,
      input_tokens: random.between(1, 900),
      billing: random.pick(["free", "paid"]),
    }),
  );
  const totals = Array.from({ length: 30 }, (_, n) =>
    total(random.between(-2, 9), usd(), { ...place(), key: `k${n}` }),
  );
  const sent = [...turns, ...totals].flatMap((record) => (random.chance(0.3) ? [record, record] : [record]));
  const posts = Map.groupBy(sent, () => random.between(1, 4));
  for (const records of posts.values()) await send(...records);
  if (seed % 2 === 1) await new RollupBuilder(app.store).buildAll();

  const sum = (records, field = "cost_usd") => records.reduce((all, record) => all + record[field], 0);
  const { rows, bills } = await read("tz=Asia/Kathmandu");
  expect(rows).toHaveLength(6);
  for (const row of rows) {
    const isOwn = ({ provider, model }) => provider === row.provider && model === row.model;
    const expected = (isLater) => {
      const own = turns.filter((each) => isOwn(each) && each.ts >= start - 5.75 * HOUR === isLater);
      const billed = totals.filter((each) => isOwn(each) && each.ts >= date(1) === isLater);
      return {
        ...spend(own.length, sum(own)),
        input_tokens: sum(own, "input_tokens"),
        free: { cost_usd: sum(own.filter(({ billing }) => billing === "free")) },
        billed_usd: billed.length === 0 ? null : sum(billed),
      };
    };
    expect(row).toMatchObject({ ...expected(true), previous: expected(false) });
  }
  expect(bills).toHaveLength(2);
  for (const { provider, days, explained_usd } of bills) {
    const own = totals.filter((each) => each.provider === provider && each.ts >= date(1));
    const expected = [...new Set(own.map(({ ts }) => ts))].sort().map((day) => {
      const logged = turns.filter((each) => each.provider === provider && iso(each.ts).startsWith(day));
      return [day, sum(own.filter(({ ts }) => ts === day)), sum(logged)];
    });
    const compared = days.filter(({ billed_usd }) => billed_usd !== null);
    expect(compared.map(({ day, billed_usd, logged }) => [day, billed_usd, logged.cost_usd])).toEqual(expected);
    expect(explained_usd).toBe(expected.reduce((all, [, billed, logged]) => all + Math.min(billed, logged), 0));
  }
});
