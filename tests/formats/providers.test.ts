import { describe, expect, test } from "vitest";
import { anthropic, JSON_FORMATS, openAiChat } from "./examples";
import { iso, lineOf, recordOf, recordsOf, T0 } from "./read";

const call = { id: "call-1", ts: T0, text: "好的 😀".slice(0, 2) };
const chat = (choice: object, usage: object = {}, rest: object = {}) => ({
  model: "m",
  choices: [{ finish_reason: "stop", message: { content: "Hi" }, ...choice }],
  usage: { prompt_tokens: 100, completion_tokens: 10, ...usage },
  ...rest,
});

test.each(Object.keys(JSON_FORMATS))("%s counts cache and reasoning once, and keeps no text", async (format) => {
  const line = await lineOf(JSON_FORMATS[format](call));
  expect(line).toMatchObject({ format, verdict: "accepted" });
  const figures = {
    model: "model-1",
    input_tokens: 1000,
    cache_read_tokens: 900,
    output_tokens: 50,
    text_length: 2,
    outcome: "truncated",
  };
  expect(line.records).toMatchObject([figures]);
  expect(JSON.stringify(line)).not.toContain("好的");
});

describe("a response beside native fields", () => {
  test("the outer fields win", async () => {
    const outer = { id: "mine", ts: T0 + 1, model: "alias", output_tokens: 60, text: "abcde", billing: "free" };
    expect(await recordOf({ ...outer, response: openAiChat(call) })).toMatchObject({
      id: "mine",
      ts: iso(T0 + 1),
      model: "alias",
      output_tokens: 60,
      text_length: 5,
      input_tokens: 1000,
      billing: "free",
    });
  });

  test("fields that a logger adds to a bare response count too", async () => {
    expect(
      await recordOf({ level: 30, time: T0 + 5, hostname: "web-1", service: "chat", ...anthropic(call) }),
    ).toMatchObject({ ts: iso(T0 + 5), instance: "web-1", service: "chat", input_tokens: 1000 });
  });

  test("an error body is an error turn, but only beside a model", async () => {
    const response = { error: { message: "prompt is too long: 300000 tokens > 200000 maximum" } };
    expect(await recordOf({ model: "m", response })).toMatchObject({ outcome: "error", rejected_tokens: 300_000 });
    expect((await lineOf({ url: "/login", response })).verdict).toBe("skipped");
  });

  test("a response with no model says how to give one", async () => {
    const { response } = JSON_FORMATS["Bedrock Converse"](call);
    expect(await lineOf(response)).toMatchObject({
      verdict: "rejected",
      reason: expect.stringContaining('"response"'),
    });
  });
});

describe("OpenAI's relatives", () => {
  test.each([
    [
      "xAI counts reasoning apart",
      { total_tokens: 115, completion_tokens_details: { reasoning_tokens: 5 } },
      { output_tokens: 15, reasoning_tokens: 5 },
    ],
    [
      "Gemini's route shows thoughts only in the total",
      { total_tokens: 170 },
      { output_tokens: 70, reasoning_tokens: 60 },
    ],
    [
      "an estimate of reasoning above the confirmed output",
      { total_tokens: 110, completion_tokens_details: { reasoning_tokens: 12 } },
      { output_tokens: 10, reasoning_tokens: 10 },
    ],
    [
      "Mistral counts audio apart",
      { total_tokens: 485, prompt_tokens_details: { audio_tokens: 375 } },
      { input_tokens: 475, output_tokens: 10 },
    ],
    [
      "DeepSeek says its cache twice",
      { prompt_cache_hit_tokens: 80, prompt_tokens_details: { cached_tokens: 80 } },
      { input_tokens: 100, cache_read_tokens: 80 },
    ],
    [
      "LiteLLM includes the cache beside Anthropic's names",
      { cache_read_input_tokens: 60, cache_creation_input_tokens: 30 },
      { input_tokens: 100, cache_write_tokens: 30 },
    ],
    [
      "OpenRouter's cost",
      { cost: 0.25, is_byok: false, cost_details: { upstream_inference_cost: 0.25 } },
      { cost_usd: 0.25 },
    ],
    [
      "OpenRouter's cost with one's own key",
      { cost: 0.25, is_byok: true, cost_details: { upstream_inference_cost: 5 } },
      { cost_usd: 5.25 },
    ],
    ["xAI's cost", { cost_in_usd_ticks: 5e9 }, { cost_usd: 0.5 }],
  ])("%s", async (_name, usage, expected) => expect(await recordOf(chat({}, usage))).toMatchObject(expected));

  test.each([
    ["truncated", { finish_reason: "tool_calls", native_finish_reason: "max_output_tokens" }, {}],
    ["tool_call", { finish_reason: "tool_calls", native_finish_reason: "STOP" }, {}],
    ["error", { provider_specific_fields: { native_finish_reason: "MALFORMED_FUNCTION_CALL" } }, {}],
    ["complete", { finish_reason: "length", provider_specific_fields: { native_finish_reason: "pause_turn" } }, {}],
    ["unknown", { native_finish_reason: "brand_new" }, {}],
    ["error", { finish_reason: "error", error: { code: 502, message: "upstream died" } }, {}],
    ["filtered", { message: { content: null, refusal: "No." } }, {}],
    ["complete", { stop_reason: 154_827 }, {}],
    ["starved", { finish_reason: "length", message: { content: "<think>Okay, the user" } }, {}],
    ["empty", { message: { content: null, reasoning: "Hm.", function_call: { name: "", arguments: "" } } }, {}],
    [
      "complete",
      {
        message: {
          content: [
            { type: "thinking", thinking: [] },
            { type: "text", text: "Hi" },
          ],
        },
      },
      {},
    ],
    ["complete", { message: { content: null, images: [{}] } }, {}],
    ["error", {}, { choices: null, base_resp: { status_code: 1008, status_msg: "insufficient balance" } }],
    ["filtered", {}, { output_sensitive: true }],
    [
      "truncated",
      {},
      {
        choices: [
          { finish_reason: "stop", text: "a" },
          { finish_reason: "length", text: "b" },
        ],
      },
    ],
  ])("%s for %j %j", async (outcome, choice, rest) =>
    expect((await recordOf(chat(choice, {}, rest))).outcome).toBe(outcome),
  );

  test("a time of 0 and Ollama's small ids are no time and no id", async () => {
    const record = await recordOf(chat({}, {}, { created: 0, id: "chatcmpl-42" }));
    expect(record.id).toBeUndefined();
    expect(Date.parse(record.ts)).toBeGreaterThan(T0);
  });

  test("an embedding is no blank reply", async () => {
    const record = await recordOf({
      object: "list",
      model: "e",
      data: [{ embedding: [0.1] }],
      usage: { prompt_tokens: 3, total_tokens: 3 },
    });
    expect(record).toMatchObject({ purpose: "embedding", outcome: "unknown" });
  });
});

test.each([
  ["a queued response", { object: "response", status: "queued", model: "m" }],
  [
    "a chat chunk",
    { object: "chat.completion.chunk", model: "m", choices: [{ delta: { content: "a" }, finish_reason: null }] },
  ],
  ["an Ollama chunk", { model: "m", created_at: iso(T0), message: { content: "a" }, done: false }],
  ["an Ollama load", { model: "m", done: true, done_reason: "load" }],
  ["LiteLLM's own cache", { ...JSON_FORMATS.LiteLLM(call), cache_hit: true }],
  ["a poll with choices", { question: "Tea?", choices: ["yes", "no"] }],
])("%s is no turn", async (_name, body) => expect((await lineOf(body)).verdict).toBe("skipped"));

test("Anthropic's compactions and advisors are calls of their own", async () => {
  const body = anthropic(call);
  const iterations = [
    { type: "compaction", input_tokens: 55_000, output_tokens: 125 },
    { type: "advisor_message", model: "wiser", input_tokens: 2500, output_tokens: 22 },
    { type: "message", ...body.usage },
  ];
  expect(
    await recordsOf({ billing: "paid", charged: 2, response: { ...body, usage: { ...body.usage, iterations } } }),
  ).toMatchObject([
    { id: "call-1", output_tokens: 50, charged: 2 },
    { id: "call-1#1", model: "model-1", purpose: "compaction", input_tokens: 55_000, billing: "paid" },
    { id: "call-1#2", model: "wiser", output_tokens: 22 },
  ]);
});

test("Gemini's numbered reasons, blocked prompts, pictures and Python's spelling", async () => {
  const modelVersion = "g";
  expect(
    await recordOf({
      modelVersion,
      candidates: [{ finishReason: 2, content: {} }],
      usageMetadata: { promptTokenCount: 5, thoughtsTokenCount: 4 },
    }),
  ).toMatchObject({ outcome: "starved", output_tokens: 4 });
  const blocked = await recordOf({ modelVersion, promptFeedback: { blockReason: "OTHER" } });
  expect([blocked.outcome, blocked.output_tokens]).toEqual(["filtered", undefined]);
  expect(
    (await recordOf({ modelVersion, candidates: [{ finishReason: "STOP", content: { parts: [{ inlineData: {} }] } }] }))
      .outcome,
  ).toBe("complete");
  const python = {
    model_version: "g",
    candidates: [{ finish_reason: "STOP", content: { parts: [{ function_call: { name: "f" } }] } }],
    usage_metadata: { prompt_token_count: 5, candidates_token_count: 3 },
  };
  expect(await recordOf(python)).toMatchObject({ outcome: "tool_call", input_tokens: 5, output_tokens: 3 });
});

test("the end of an Ollama stream is no blank reply", async () => {
  expect(
    (await recordOf({ model: "m", message: { content: "" }, done: true, done_reason: "stop", eval_count: 290 }))
      .outcome,
  ).toBe("complete");
});

describe("AI SDK", () => {
  const step = (id: string, usage: object, rest = {}) => ({
    finishReason: "stop",
    content: [{ type: "text", text: "Hi" }],
    usage,
    response: { id, modelId: "m" },
    ...rest,
  });

  test("each step is a call, and their sum is none", async () => {
    const steps = [step("a", { inputTokens: 10, outputTokens: 1 }), step("b", { inputTokens: 20, outputTokens: 2 })];
    const records = await recordsOf({ finishReason: "stop", usage: { inputTokens: 30, outputTokens: 3 }, steps });
    expect(records.map(({ id, input_tokens }) => [id, input_tokens])).toEqual([
      ["b", 20],
      ["a", 10],
    ]);
  });

  test("version 5 leaves Anthropic's cache out, and version 6 does not", async () => {
    const providerMetadata = { anthropic: { cacheCreationInputTokens: 5 } };
    expect(
      (await recordOf(step("a", { inputTokens: 100, outputTokens: 1, cachedInputTokens: 40 }, { providerMetadata })))
        .input_tokens,
    ).toBe(145);
    expect(
      (
        await recordOf(
          step(
            "a",
            { inputTokens: 145, outputTokens: 1, inputTokenDetails: { cacheReadTokens: 40 } },
            { providerMetadata },
          ),
        )
      ).input_tokens,
    ).toBe(145);
  });

  test("the provider's own reason shows what the SDK calls other", async () => {
    const cut = step(
      "a",
      { inputTokens: 1 },
      { finishReason: "other", rawFinishReason: "model_context_window_exceeded" },
    );
    expect((await recordOf(cut)).outcome).toBe("truncated");
  });
});

describe("LiteLLM", () => {
  const payload = JSON_FORMATS.LiteLLM(call);

  test("brings the cap, cost, duration and tags", async () => {
    expect(
      await recordOf({ ...payload, end_user: "u1", request_tags: ["lang:zh", "User-Agent: curl", "plain"] }),
    ).toMatchObject({ max_output_tokens: 50, cost_usd: 0.004, duration_ms: 2000, user: "u1", tags: { lang: "zh" } });
  });

  test("a failure's zeros, a missing price and a redacted reply are all unknown", async () => {
    const failed = await recordOf({
      ...payload,
      status: "failure",
      error_str: "Timeout",
      response: null,
      prompt_tokens: 0,
      completion_tokens: 0,
      response_cost: 0,
    });
    expect([failed.outcome, failed.input_tokens, failed.output_tokens, failed.cost_usd]).toEqual([
      "error",
      undefined,
      undefined,
      undefined,
    ]);
    expect(
      (await recordOf({ ...payload, response: openAiChat({ ...call, text: "redacted-by-litellm" }) })).text_length,
    ).toBeUndefined();
  });
});

test("Perplexity's research is output, though its total leaves it out", async () => {
  const usage = { prompt_tokens: 30, completion_tokens: 1000, total_tokens: 1030 };
  const research = { citation_tokens: 2000, reasoning_tokens: 50_000, num_search_queries: 12 };
  expect(await recordOf({ model: "sonar-deep-research", usage: { ...usage, ...research } })).toMatchObject({
    input_tokens: 30,
    output_tokens: 53_000,
    reasoning_tokens: 50_000,
    extra_usage: { output_citation_tokens: 2000, web_searches: 12 },
  });
});
