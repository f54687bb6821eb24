import { describe, expect, test } from "vitest";
import { ndjson } from "../support/server";
import { piCompaction, piHeader, piReply } from "./agent-lines";
import { codexModel, codexUsage, JSON_FORMATS } from "./examples";
import { iso, lineOf, read, recordOf, recordsOf, T0 } from "./read";

const call = { id: "call-1", ts: T0, text: "Hi" };

describe("ainovel-cli", () => {
  const line = (rest: string) => `time=${iso(T0)} level=INFO session=s1 module=context ${rest}`;
  const startup = line(
    'msg="上下文窗口（来自 provider 模型配置）" role=writer model=novelist window=1000000 source=model_config',
  );
  const reading = line('msg="writer 上下文 18% (35753/200000) 策略: " agent=writer');

  test("its text log gives startups, readings and compactions, with the session as the instance", async () => {
    const compaction = (committed: boolean) =>
      line(`msg=上下文重写 agent=writer committed=${committed} tokens_before=171204 tokens_after=40112`);
    const { lines, warnings } = await read(
      [startup, reading, compaction(true), compaction(false), line('msg="章节 3/40"')].join("\n"),
    );
    const place = { instance: "s1", route: "writer" };
    expect(lines.flatMap(({ records }) => records)).toMatchObject([
      { type: "startup", ...place, model: "novelist", context_window: 1e6, compact_at: 850_000 },
      { type: "context", ...place, context_tokens: 35_753, context_window: 200_000 },
      { type: "compaction", ...place, tokens_before: 171_204, tokens_after: 40_112 },
    ]);
    expect(warnings).toEqual([]);
  });

  test("a reading whose start-up never came is kept, and the answer says what is missing", async () => {
    expect(await read(reading)).toMatchObject({
      accepted: 1,
      warnings: [expect.stringContaining("no earlier start-up line")],
    });
  });
});

describe("Codex", () => {
  test("a usage line has the model in force at its time", async () => {
    const records = await recordsOf(
      ndjson([codexModel(T0, "a"), codexUsage(T0 + 1, 1), codexModel(T0 + 2, "b"), codexUsage(T0 + 3, 2)]),
    );
    expect(records).toMatchObject([
      { model: "a", input_tokens: 1000, output_tokens: 50, context_window: 258_400 },
      { model: "b" },
    ]);
  });

  test("without that line it says so", async () => {
    expect(await lineOf(codexUsage(T0, 1))).toMatchObject({
      verdict: "rejected",
      reason: expect.stringContaining("turn_context"),
    });
  });

  test("the filler that marks a full window is no call", async () => {
    const filler = codexUsage(T0, 1);
    filler.payload.info.last_token_usage = { total_tokens: 258_400, input_tokens: 0, output_tokens: 0 };
    expect((await lineOf(filler)).verdict).toBe("skipped");
  });
});

describe("OpenCode", () => {
  const { info } = JSON_FORMATS.OpenCode(call);

  test("a cost of 0 is unknown, and so is the text of a message without its parts", async () => {
    const record = await recordOf({ type: "message.updated", properties: { info } });
    expect([record.cost_usd, record.text_length, record.session]).toEqual([undefined, undefined, "session-1"]);
    expect((await recordOf({ ...info, cost: 0.5 })).cost_usd).toBe(0.5);
  });

  const counted = async (tokens, more = {}) => {
    const record = await recordOf({ ...info, tokens: { ...tokens, cache: { read: 900, write: 0 } }, ...more });
    return [record.input_tokens, record.output_tokens];
  };

  test.each([
    { input: 100, output: 20, reasoning: 30 },
    { input: 100, output: 50, reasoning: 30 },
    { input: 1000, output: 50, reasoning: 30 },
    { input: 1000, output: 20, reasoning: 30 },
  ])("the total shows what %o includes", async (tokens) => {
    expect(await counted({ ...tokens, total: 1050 })).toEqual([1000, 50]);
  });

  test.each([
    ["2025-10-01", "openai", [1000, 50]],
    ["2025-10-01", "google", [1000, 80]],
    ["2025-10-01", "anthropic", [1900, 50]],
    ["2026-01-01", "openai", [1900, 50]],
    ["2026-05-01", "openai", [1900, 80]],
  ])("with no total, a message of %s from %s is counted as releases then did", async (day, providerID, expected) => {
    const time = { created: Date.parse(day), completed: Date.parse(day) };
    expect(await counted({ input: 1000, output: 50, reasoning: 30 }, { time, providerID })).toEqual(expected);
  });

  test("an export gives its messages, but not those that a fork copied under new ids", async () => {
    const madeAt = (ts: number) => ({
      info: { ...info, id: `msg_${(ts % 2 ** 36).toString(16).padStart(9, "0")}001AbCdEfGhIjKlMn` },
    });
    const exported = {
      info: { id: "session-1" },
      messages: [{ info: { role: "user" } }, madeAt(T0), madeAt(T0 + 60_000)],
    };
    expect((await recordOf(exported)).id).toBe(madeAt(T0).info.id);
  });

  test("unfinished messages and steps are not counted", async () => {
    const lines = [
      { ...info, time: { created: T0 } },
      { type: "step-finish", reason: "stop", tokens: info.tokens },
    ];
    expect(await read(lines)).toMatchObject({ accepted: 0, skipped: 2 });
  });

  test.each([
    ["MessageOutputLengthError", "truncated"],
    ["MessageAbortedError", "aborted"],
    ["ContentFilterError", "filtered"],
    ["ContextOverflowError", "error"],
  ])("%s is %s", async (name, outcome) => {
    expect((await recordOf({ ...info, finish: undefined, error: { name, data: { message: "x" } } })).outcome).toBe(
      outcome,
    );
  });
});

test("pi's input may include the cache reads, as its total shows, and its cost then has them twice", async () => {
  const cost = { input: 0.002, cacheRead: 0.00018, output: 0.0006, total: 0.00278 };
  const usage = { input: 1000, output: 50, cacheRead: 900, cacheWrite: 0, totalTokens: 1050, cost };
  expect(await recordOf(piReply(T0, "a", { usage }))).toMatchObject({
    input_tokens: 1000,
    cost_usd: expect.closeTo(0.00098, 9),
  });
});

test("pi's compaction has the session and the model of the lines before it", async () => {
  const records = await recordsOf([piHeader(T0, "s1"), piReply(T0, "a"), piCompaction(T0 + 1)]);
  expect(records[1]).toMatchObject({
    type: "compaction",
    session: "s1",
    model: "claude-sonnet-4-5",
    tokens_before: 150_000,
  });
});

test("Hermes's hook names the entry point and the window, and its log line gives the counts", async () => {
  expect(await recordOf(JSON_FORMATS["Hermes Agent"](call))).toMatchObject({
    route: "telegram",
    context_window: 200_000,
    request_id: "turn-1",
    session: "session-1",
    duration_ms: 2000,
  });
  const logged =
    "2026-10-15 09:41:23,517 INFO agent.conversation_loop: API call #3: model=m provider=p in=1000 out=50 total=1050 latency=1.2s cache=900/1000 (90%)";
  expect(await recordOf(logged, { tz: "UTC" })).toMatchObject({
    ts: "2026-10-15T09:41:23.517Z",
    input_tokens: 1000,
    cache_read_tokens: 900,
    duration_ms: 1200,
    outcome: "unknown",
  });
});

test("of a Claude Code transcript only the model's replies and compactions count", async () => {
  const reply = JSON_FORMATS["Claude Code"](call);
  const other = { parentUuid: null, sessionId: "s", timestamp: iso(T0) };
  const records = await recordsOf([
    { ...other, type: "user", message: { role: "user", content: "model=m output_tokens=5" } },
    { ...reply, message: { ...reply.message, model: "<synthetic>" } },
    { type: "result", stop_reason: "end_turn", modelUsage: {} },
    { ...other, type: "system", subtype: "compact_boundary", compactMetadata: { preTokens: 160_000 } },
    reply,
  ]);
  expect(records).toMatchObject([
    { type: "compaction", tokens_before: 160_000 },
    { type: "turn", session: "session-1", version: "2.1.0" },
  ]);
});
