import { afterAll, expect, test } from "vitest";
import { TestServer } from "../support/server";

const server = await TestServer.start();
afterAll(() => server.close());

const TS = "2026-11-01T12:00:00Z";
const RANGE = { from: "2026-11-01T00:00:00Z", to: "2026-11-02T00:00:00Z" };
const COUNTS = { input_tokens: 100_000, output_tokens: 10_000 };
const GPT = { model: "gpt-5", ...COUNTS };

let services = 0;

async function store(...turns) {
  const service = `service-${services++}`;
  await server.send(turns.map((turn, id) => ({ ts: TS, id, service, session: "s", stop_reason: "stop", ...turn })));
  return { ...RANGE, service };
}

/** The turn, the total and the session must all say the same. */
async function expectCost(turn, cost_usd, mark = "whole") {
  const query = await store(turn);
  const [{ turns }, { total }, { sessions }] = await Promise.all(
    ["turns", "cost", "sessions"].map((name) => server.read(name, query)),
  );
  const spend = { cost_usd, unpriced_turns: Number(cost_usd === null), partial_turns: Number(mark === "partial") };
  expect(turns).toMatchObject([{ cost_usd, cost_partial: mark === "partial" }]);
  expect(total).toMatchObject({ ...spend, undiscounted_turns: Number(mark === "undiscounted") });
  expect(sessions).toMatchObject([spend]);
}

const hourLong = { input_tokens: 100_000, cache_write_1h_tokens: 100_000, output_tokens: 0 };
const overflow = "prompt is too long: 250000 tokens > 200000 maximum";
const audio = (input_audio_tokens) => ({ extra_usage: { input_audio_tokens } });

test.each([
  ["the standard tier", GPT, 0.225],
  ["priority", { ...GPT, service_tier: "fast" }, 0.45],
  ["flex", { ...GPT, service_tier: "flex" }, 0.1125],
  ["a batch with no listed rate", { model: "claude-3-opus-latest", ...COUNTS, service_tier: "batch" }, 1.125],
  ["priority with no listed rate", { model: "claude-opus-4-6", ...COUNTS, service_tier: "priority" }, 0.75, "partial"],
  ["flex with no listed rate", { model: "gpt-4o", ...COUNTS, service_tier: "flex" }, 0.35, "undiscounted"],
  ["an hour-long write", { model: "claude-opus-4-6", ...hourLong }, 1],
  ["an hour-long write with no rate", { model: "gpt-5", ...hourLong }, 0.125, "partial"],
  ["searches, which no batch discounts", { ...GPT, service_tier: "batch", extra_usage: { web_searches: 2 } }, 0.1325],
  ["searches alone", { model: "gpt-5", extra_usage: { web_searches: 2 } }, 0.02, "partial"],
  ["a tool with no rate", { ...GPT, extra_usage: { code_interpreter_calls: 1 } }, 0.225, "partial"],
  ["image input at the one input rate", { ...GPT, extra_usage: { input_image_tokens: 900 } }, 0.225],
  ["audio output with no rate", { ...GPT, extra_usage: { output_audio_tokens: 900 } }, 0.225, "partial"],
  ["audio input", { model: "gemini-2.5-flash", ...COUNTS, ...audio(50_000) }, 0.09],
  [
    "audio that must have been cached",
    { model: "gemini-2.5-flash", ...COUNTS, cache_read_tokens: 80_000, ...audio(90_000) },
    0.0523,
  ],
  [
    "audio of an input that was not sent",
    { model: "gemini-2.5-flash", output_tokens: 10_000, ...audio(900) },
    0.025,
    "partial",
  ],
  ["a fee per request", { provider: "perplexity", model: "sonar", ...COUNTS }, 0.122],
  ["a fee, but no sign of a call", { provider: "perplexity", model: "sonar" }, null],
  [
    "citations that were left out of the output",
    {
      model: "perplexity/sonar-deep-research",
      ...COUNTS,
      reasoning_tokens: 6000,
      extra_usage: { output_citation_tokens: 20_000 },
    },
    0.29,
  ],
  ["a model charged by the second", { model: "whisper-1", extra_usage: { input_audio_seconds: 600 } }, 0.06],
  ["the same with only tokens", { model: "whisper-1", ...COUNTS }, null],
  [
    "an embedding, which has no output",
    { provider: "openai", model: "text-embedding-3-small", input_tokens: 1e6 },
    0.02,
  ],
  ["one long prompt", { model: "gemini-2.5-pro", input_tokens: 300_000, output_tokens: 0 }, 0.75],
  [
    "three short ones",
    { model: "gemini-2.5-pro", input_tokens: 300_000, context_tokens: 1e5, output_tokens: 0 },
    0.375,
  ],
  ["a sum of calls", { model: "gemini-2.5-pro", input_tokens: 300_000, purpose: "remainder", output_tokens: 0 }, 0.375],
  ["an overflow", { model: "gpt-5", input_tokens: 250_000, error: overflow }, 0],
  ["a 4xx with no counts or price", { model: "inhouse", error: "429 Too Many Requests" }, 0],
  ["a 4xx given beside its error", { model: "gpt-5", input_tokens: 100_000, error: "No", status: 400 }, 0],
  ["a 4xx after some output", { ...GPT, error: "429 Too Many Requests" }, 0.225],
  ["a 4xx that gives its cost", { model: "gpt-5", error: "429 Too Many Requests", cost_usd: 0.5 }, 0.5],
  ["a 5xx", { model: "gpt-5", input_tokens: 100_000, error: "503 Service Unavailable" }, 0.125, "partial"],
  ["a model's refusal", { ...GPT, output_tokens: 0, stop_reason: "refusal" }, 0.125],
  ["a Bedrock id with no provider", { model: "amazon.nova-pro-v1:0", ...COUNTS }, 0.112],
  ["a self-hosted model", { provider: "hosted_vllm", model: "deepseek-r1", ...COUNTS }, null],
])("%s", (_name, turn, cost, mark) => expectCost(turn, cost, mark));

test("an own price takes its tiers from itself, then from the catalogue, and else says that it has none", async () => {
  const tiers = { flex: { input: 0.1, output: 1 } };
  await server.write("PUT", "prices", { model: "gpt-5-mini", input: 1, output: 10, cache_read: 0.5, tiers });
  await server.write("PUT", "prices", { model: " my-llm ", input: 1, output: 10 });
  const mini = { model: "gpt-5-mini", ...COUNTS };
  await expectCost({ ...mini, service_tier: "flex", cache_read_tokens: 100_000 }, 0.015);
  await expectCost({ ...mini, service_tier: "batch" }, 0.1);
  await expectCost({ model: "my-llm", ...COUNTS, service_tier: "batch" }, 0.2, "undiscounted");
  await expectCost({ model: "my-llm", ...COUNTS, service_tier: "priority" }, 0.2, "partial");
});

test("an own price sets hour-long writes, media and fees, and reads back whole", async () => {
  const extra_usage = { input_audio_tokens: 8, requests: 5, code_interpreter_calls: 30 };
  const price = { model: "voice", from: "2026-01-01", input: 1, output: 2, cache_write_1h: 4, extra_usage };
  await server.write("PUT", "prices", price);
  expect((await server.read("prices")).prices).toContainEqual({
    ...price,
    cache_read: null,
    cache_write: null,
    tiers: {},
  });
  const used = { input_audio_tokens: 10_000, code_interpreter_calls: 2 };
  await expectCost({ model: "voice", ...COUNTS, cache_write_1h_tokens: 20_000, extra_usage: used }, 0.315);
});

test.each([
  [{ model: "  " }, "model"],
  [{ tiers: { turbo: { input: 1, output: 1 } } }, "tiers"],
  [{ tiers: { batch: { input: 1 } } }, "tiers.batch.output"],
  [{ extra_usage: { input_tokens: 1 } }, "extra_usage.input_tokens"],
  [{ extra_usage: { "Web searches": 1 } }, "extra_usage.Web searches"],
  [{ extra_usage: { web_searches: -1 } }, "extra_usage.web_searches"],
])("a price with %j is refused for its %s", async (fields, name) => {
  const body = JSON.stringify({ model: "m", input: 1, output: 1, ...fields });
  const response = await server.request("/api/v1/prices", { method: "PUT", body });
  expect([response.status, (await response.json()).error.message]).toEqual([400, expect.stringContaining(name)]);
});

test("another cap is priced on each turn's tier", async () => {
  const query = await store({ ...GPT, billing: "free", service_tier: "flex" }, { ...GPT, billing: "free" });
  const { caps } = await server.read("what-if", { ...query, cap: "9000" });
  expect(caps[0].free.saved_usd).toBe(0.015);
});

test("a window is as full as the largest single prompt, and a sum of calls has none", async () => {
  const call = { ...GPT, context_window: 200_000 };
  const { service } = await store(
    { ...call, input_tokens: 270_000, context_tokens: 100_000 },
    { ...call, input_tokens: 900_000, purpose: "remainder" },
  );
  const { rows } = await server.read("windows", { ...RANGE, service });
  expect(rows).toMatchObject([{ peak_context: 100_000, largest_accepted: 100_000 }]);
  expect(await server.read("sessions/s", { service })).toMatchObject({
    peak_context: 100_000,
    peak_window_share: 0.5,
    calls: [{ prompt_tokens: null }, { prompt_tokens: 100_000 }],
  });
});
