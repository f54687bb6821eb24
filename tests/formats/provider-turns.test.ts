import { afterAll, describe, expect, test } from "vitest";
import { ndjson, TestServer } from "../support/server";
import { saidBy, storedTurns } from "../support/stored-turns";
import { iso, T0 } from "./read";

const server = await TestServer.start();
afterAll(() => server.close());

let services = 0;
async function stored(lines, query = {}, keep = []) {
  const service = `s${services++}`;
  await server.send([lines].flat(), { service, ...query });
  return (await storedTurns(server, service)).map((turn) => saidBy(turn, keep));
}

const said = { stop_reason: "end_turn", outcome: "complete", text_length: 2, tool_calls: 0 };
const message = (usage, rest = {}) => ({
  ...{ id: "msg_1", type: "message", model: "claude-opus-4-6", stop_reason: "end_turn" },
  ...{ content: [{ type: "text", text: "Hi" }], usage, ...rest },
});
const counts = (input_tokens, output_tokens) => ({ input_tokens, output_tokens });

describe("Anthropic", () => {
  const turn = { model: "claude-opus-4-6", ...said };

  test("fast mode, hour-long writes and searches", async () => {
    const usage = {
      ...counts(10, 20),
      ...{ cache_read_input_tokens: 100, cache_creation_input_tokens: 50, service_tier: "standard", speed: "fast" },
      cache_creation: { ephemeral_5m_input_tokens: 20, ephemeral_1h_input_tokens: 30 },
      server_tool_use: { web_search_requests: 2, web_fetch_requests: 1 },
    };
    const content = [
      { type: "server_tool_use", name: "web_search" },
      { type: "server_tool_use", name: "code_execution" },
      { type: "text", text: "Hi" },
    ];
    expect(await stored(message(usage, { content }))).toEqual([
      {
        ...{ ...turn, ...counts(160, 20), cache_read_tokens: 100, cache_write_tokens: 50, cache_write_1h_tokens: 30 },
        ...{ service_tier: "priority", extra_usage: { web_searches: 2 } },
      },
    ]);
  });

  test("a tool that the server ran does not excuse a blank reply", async () => {
    const content = [{ type: "server_tool_use", name: "bash_code_execution" }, { type: "mcp_tool_use" }];
    expect(await stored(message(counts(10, 20), { content }))).toEqual([
      { ...turn, ...counts(10, 20), outcome: "empty", text_length: 0, extra_usage: { code_interpreter_calls: 1 } },
    ]);
  });

  test("a tool loop's context is its largest prompt, cache included", async () => {
    const iterations = [
      { type: "compaction", ...counts(150_000, 900) },
      { type: "message", ...counts(80_000, 100) },
      { type: "message", ...counts(10_000, 100), cache_read_input_tokens: 80_000 },
    ];
    expect(await stored(message({ ...counts(90_000, 200), cache_read_input_tokens: 80_000, iterations }))).toEqual([
      { ...turn, ...counts(170_000, 200), cache_read_tokens: 80_000, context_tokens: 90_000 },
      { model: turn.model, purpose: "compaction", outcome: "unknown", ...counts(150_000, 900) },
    ]);
  });

  test.each([
    ["before any output, unbilled", "cyber", 0, false],
    ["before any output, in a billed category", "bio", 0, true],
    ["part of the way through", "cyber", 40, true],
  ])("a fallback after a refusal %s", async (_, category, output, billed) => {
    const iterations = [
      { type: "message", model: "first", ...counts(535, output) },
      { type: "fallback_message", model: turn.model, ...counts(412, 264) },
    ];
    const content = [
      { type: "fallback", trigger: { category } },
      { type: "text", text: "Hi" },
    ];
    const refusal = { model: "first", stop_reason: "refusal", outcome: "filtered", ...counts(535, output) };
    expect(await stored(message({ ...counts(412, 264), iterations }, { content }))).toEqual([
      { ...turn, ...counts(412, 264) },
      ...(billed ? [refusal] : []),
    ]);
  });
});

describe("Responses", () => {
  const text = (text) => ({ type: "message", content: [{ type: "output_text", text }] });
  const search = (type) => ({ type: "web_search_call", status: "completed", action: { type } });

  test.each([
    [[{ type: "mcp_approval_request" }], { outcome: "tool_call", tool_calls: 1 }],
    [[search("search"), text("")], { outcome: "empty", extra_usage: { web_searches: 1 } }],
    [
      [search("search"), search("open_page"), { type: "file_search_call" }, { type: "mcp_call" }, text("Hi")],
      { outcome: "complete", text_length: 2, extra_usage: { web_searches: 1, storage_searches: 1 } },
    ],
    [
      [{ type: "image_generation_call" }],
      { outcome: "complete", text_length: undefined, extra_usage: { image_generation_calls: 1 } },
    ],
    [[{ type: "shell_call", call_id: "a" }], { outcome: "tool_call", tool_calls: 1 }],
    [
      [
        { type: "shell_call", call_id: "a" },
        { type: "shell_call_output", call_id: "a" },
      ],
      { outcome: "empty", extra_usage: { code_interpreter_calls: 1 } },
    ],
    [
      [
        { type: "tool_search_call", execution: "server" },
        { type: "function_call", call_id: "b" },
      ],
      { outcome: "tool_call", tool_calls: 1 },
    ],
  ])("%j", async (output, expected) => {
    const response = {
      object: "response",
      status: "completed",
      model: "m",
      service_tier: "flex",
      safety_identifier: "u1",
    };
    expect(await stored({ ...response, output, usage: counts(9, 3) })).toEqual([
      {
        model: "m",
        stop_reason: "completed",
        service_tier: "flex",
        user: "u1",
        ...counts(9, 3),
        text_length: 0,
        tool_calls: 0,
        ...expected,
      },
    ]);
  });
});

const chat = (usage, rest = {}) => ({
  model: "gpt-4o-mini",
  choices: [{ finish_reason: "stop", message: { content: "Hi" } }],
  usage: { prompt_tokens: 100, completion_tokens: 10, ...usage },
  ...rest,
});
const chatTurn = { ...said, model: "gpt-4o-mini", stop_reason: "stop", ...counts(100, 10) };

test.each([
  ["audio", { prompt_tokens_details: { audio_tokens: 40 } }, {}, { extra_usage: { input_audio_tokens: 40 } }],
  [
    "Groq's times and tier",
    { queue_time: 0.02, prompt_time: 0.03 },
    { service_tier: "flex" },
    { ttft_ms: 50, service_tier: "flex" },
  ],
  ["Ollama's route", {}, { system_fingerprint: "fp_ollama" }, { provider: "ollama" }],
  [
    "a cache that is written and read at once",
    { prompt_tokens_details: { cached_tokens: 90, cache_write_tokens: 90 } },
    {},
    { cache_read_tokens: 90 },
  ],
])("Chat: %s", async (_, usage, rest, expected) =>
  expect(await stored(chat(usage, rest))).toEqual([{ ...chatTurn, ...expected }]),
);

test.each([
  ["gemini-2.5-flash", 1],
  ["gemini-3-flash-preview", 2],
])("%s: grounding, modalities and the traffic type", async (modelVersion, web_searches) => {
  const candidate = {
    finishReason: "STOP",
    content: { parts: [{ executableCode: {} }, { text: "Hi" }] },
    groundingMetadata: { webSearchQueries: ["a", "b", ""] },
  };
  const promptTokensDetails = [
    { modality: "DOCUMENT", tokenCount: 258 },
    { modality: "IMAGE", tokenCount: 42 },
    { modality: 4, tokenCount: 100 },
  ];
  const usageMetadata = {
    promptTokenCount: 500,
    toolUsePromptTokenCount: 60,
    candidatesTokenCount: 5,
    thoughtsTokenCount: 7,
    totalTokenCount: 572,
    promptTokensDetails,
    trafficType: "ON_DEMAND_FLEX",
  };
  expect(await stored({ modelVersion, candidates: [candidate], usageMetadata })).toEqual([
    {
      ...{
        ...said,
        model: modelVersion,
        stop_reason: "STOP",
        ...counts(560, 12),
        reasoning_tokens: 7,
        service_tier: "flex",
      },
      extra_usage: { web_searches, input_image_tokens: 300, input_audio_tokens: 100 },
    },
  ]);
});

const converse = {
  output: { message: { content: [{ toolUse: { name: "nova_grounding", type: "server_tool_use" } }, { text: "Hi" }] } },
  stopReason: "end_turn",
  usage: {
    inputTokens: 10,
    outputTokens: 5,
    cacheWriteInputTokens: 90,
    cacheDetails: [{ ttl: "1h", inputTokens: 90 }],
  },
  serviceTier: { type: "priority" },
};
const converseTurn = {
  ...{ ...said, provider: "bedrock", ...counts(100, 5), cache_write_tokens: 90, cache_write_1h_tokens: 90 },
  ...{ service_tier: "priority", extra_usage: { web_searches: 1 } },
};
const ollamaEnd = {
  model: "deepseek-r1:8b",
  done: true,
  done_reason: "length",
  prompt_eval_count: 100,
  eval_count: 10,
  load_duration: 2e8,
  prompt_eval_duration: 1e8,
  total_duration: 9e8,
};
const ollamaTurn = {
  ...said,
  provider: "ollama",
  model: "deepseek-r1:8b",
  stop_reason: "length",
  outcome: "truncated",
  ...counts(100, 10),
  ttft_ms: 300,
  duration_ms: 900,
};

test("a shape implies its provider, unless the line or the query names one", async () => {
  const local = { ...ollamaEnd, prompt: "Hello", reasoning: "low", message: { content: "Hi" } };
  expect(await stored(local, {}, ["cost_usd"])).toEqual([ollamaTurn]);
  expect(await stored(local, { provider: "gpu-2" })).toEqual([{ ...ollamaTurn, provider: "gpu-2" }]);
  expect(await stored({ model: "m", response: converse })).toEqual([{ ...converseTurn, model: "m" }]);
  expect(await stored({ model: "m", provider: "aws", response: converse })).toEqual([
    { ...converseTurn, model: "m", provider: "aws" },
  ]);
});

describe("LangChain", () => {
  const DUMPS = {
    model_dump: (fields) => ({ type: "ai", ...fields }),
    dumpd: (kwargs) => ({ lc: 1, type: "constructor", id: ["langchain", "schema", "messages", "AIMessage"], kwargs }),
    messages_to_dict: (data) => ({ type: "ai", data }),
  };

  describe.each(Object.entries(DUMPS))("%s", (_, dump) => {
    test.each([
      ["Ollama", { response_metadata: ollamaEnd, usage_metadata: counts(100, 10) }, ollamaTurn],
      [
        "counts named after their tier",
        {
          response_metadata: { model_name: "gpt-4o-mini", finish_reason: "stop" },
          usage_metadata: {
            ...counts(100, 10),
            input_token_details: { flex: 40, flex_cache_read: 60 },
            output_token_details: { flex: 6, flex_reasoning: 4 },
          },
        },
        { ...chatTurn, service_tier: "flex", cache_read_tokens: 60, reasoning_tokens: 4 },
      ],
      [
        "cache writes only by their lifetime",
        {
          response_metadata: { model: "m", stop_reason: "end_turn" },
          usage_metadata: {
            ...counts(100, 10),
            input_token_details: { cache_creation: 0, ephemeral_5m_input_tokens: 60, ephemeral_1h_input_tokens: 30 },
          },
        },
        { ...said, model: "m", ...counts(100, 10), cache_write_tokens: 90, cache_write_1h_tokens: 30 },
      ],
      [
        "only the provider's usage",
        { response_metadata: { model_name: "gpt-4o-mini", finish_reason: "stop", token_usage: chat({}).usage } },
        chatTurn,
      ],
      [
        "no usage",
        { response_metadata: { model_name: "m", finish_reason: "length", tools: [{}] }, usage_metadata: null },
        { ...said, model: "m", stop_reason: "length", outcome: "truncated", tools_offered: 1 },
      ],
    ])("%s", async (_name, fields, expected) =>
      expect(await stored(dump({ content: "Hi", ...fields }))).toEqual([expected]),
    );
  });

  test("a stream's chunks are one turn, and the rest of a conversation none", async () => {
    const chunk = (fields) => ({ type: "AIMessageChunk", id: "run-1", content: "", response_metadata: {}, ...fields });
    const lines = [
      { type: "human", data: { content: "Hello", additional_kwargs: { status: "sent" }, response_metadata: {} } },
      chunk({ content: "Hi" }),
      chunk({ response_metadata: { finish_reason: "stop" } }),
      chunk({ usage_metadata: counts(100, 10) }),
    ];
    await server.post(ndjson(lines), { service: "chunks", model: "m" });
    expect((await storedTurns(server, "chunks")).map((turn) => saidBy(turn))).toEqual([
      { model: "m", stop_reason: "stop", outcome: "complete", ...counts(100, 10) },
    ]);
  });
});

test("the AI SDK: a tool that the provider ran, and what only the metadata and request hold", async () => {
  const step = {
    finishReason: "stop",
    content: [{ type: "tool-call", toolName: "web_search", providerExecuted: true }],
    usage: { inputTokens: 100, outputTokens: 10 },
    request: { body: { max_output_tokens: 500, tools: [{}] } },
    response: { modelId: "m" },
    providerMetadata: { openai: { serviceTier: "priority" } },
  };
  expect(await stored({ steps: [step] })).toEqual([
    {
      ...{
        provider: "openai",
        model: "m",
        stop_reason: "stop",
        outcome: "empty",
        text_length: 0,
        tool_calls: 0,
        ...counts(100, 10),
      },
      ...{ max_output_tokens: 500, tools_offered: 1, service_tier: "priority", extra_usage: { web_searches: 1 } },
    },
  ]);
});

test("LiteLLM times only a stream's first token, and its own time-out is no rejection", async () => {
  const start = T0 / 1000;
  const call = { call_type: "acompletion", model: "gpt-4o-mini", startTime: start, endTime: start + 2 };
  const failed = (error_code, error_class) => ({
    ...call,
    status: "failure",
    error_str: "No",
    prompt_tokens: 1_000_000,
    error_information: { error_code, error_class },
  });
  const error = { model: "gpt-4o-mini", outcome: "error", error: "No", input_tokens: 1_000_000, duration_ms: 2000 };
  expect(
    await stored([
      { ...call, id: "a", response: chat({}), stream: true, completionStartTime: start + 0.25 },
      {
        ...call,
        id: "b",
        response: chat({}),
        completionStartTime: start + 2,
        model_parameters: { service_tier: "flex" },
      },
    ]),
  ).toEqual([
    { ...chatTurn, duration_ms: 2000, ttft_ms: 250 },
    { ...chatTurn, duration_ms: 2000, service_tier: "flex" },
  ]);
  expect(
    await stored(
      [
        { id: "a", ...failed("403", "APIError") },
        { id: "b", ...failed("408", "Timeout") },
      ],
      {},
      ["cost_usd"],
    ),
  ).toEqual([
    { ...error, cost_usd: 0 },
    { ...error, cost_usd: 0.15 },
  ]);
});

test("an overflow known only by its code is sized by the turn's input, and an abort is no error", async () => {
  const lines = [
    { id: "a", model: "gpt-4o", input_tokens: 200_000, error: { message: "No", code: "context_length_exceeded" } },
    { id: "b", model: "m", error: { name: "AbortError", message: "This operation was aborted" } },
  ];
  await server.send(lines, { service: "failures" });
  expect((await storedTurns(server, "failures")).map((turn) => saidBy(turn, ["cost_usd"]))).toEqual([
    { model: "gpt-4o", outcome: "error", error: "No", input_tokens: 200_000, rejected_tokens: 200_000, cost_usd: 0 },
    { model: "m", outcome: "aborted", stop_reason: "cancelled" },
  ]);
  expect((await server.read("windows", { service: "failures", model: "gpt-4o" })).rows[0].smallest_rejected).toBe(
    200_000,
  );
});

describe("batch results", () => {
  const DAYS_AGO = iso(T0 - 40 * 86_400_000);

  /** Sends a file through a shipper weeks ago, and then again now. */
  async function sentTwice(service, lines) {
    await server.post(ndjson(lines.map((line) => ({ time: DAYS_AGO, log: JSON.stringify(line) }))), { service });
    const { accepted, skipped, rejected, warnings } = await (await server.post(ndjson(lines), { service })).json();
    expect({ unread: accepted + skipped - lines.length, skipped, rejected, warnings }).toEqual({
      unread: 0,
      skipped: 2,
      rejected: 0,
      warnings: [],
    });
    return (await storedTurns(server, service)).map((turn) => saidBy(turn, ["id", "ts", "cost_usd"]));
  }
  const batch = { service_tier: "batch", ts: DAYS_AGO };

  test("Anthropic's", async () => {
    const error = {
      type: "error",
      request_id: "req_1",
      error: { type: "invalid_request_error", message: "No such tool" },
    };
    const results = [
      { type: "succeeded", message: message(counts(100_000, 1000)) },
      { type: "errored", error },
      { type: "expired" },
      { type: "canceled" },
    ];
    // Half of $5 and $25 a million.
    expect(
      await sentTwice(
        "anthropic-batch",
        results.map((result, index) => ({ custom_id: `job-${index}`, result })),
      ),
    ).toEqual([
      { ...batch, ...said, id: "msg_1", model: "claude-opus-4-6", ...counts(100_000, 1000), cost_usd: 0.2625 },
      { ...batch, id: "req_1", model: "unknown", outcome: "error", error: "No such tool", cost_usd: 0 },
    ]);
  });

  test("OpenAI's", async () => {
    const answered = (body, status_code = 200) => ({ response: { status_code, request_id: "r", body }, error: null });
    const results = [
      answered(
        chat(
          { prompt_tokens: 1_000_000, completion_tokens: 0 },
          { id: "a", created: T0 / 1000, service_tier: "default" },
        ),
      ),
      answered({
        id: "b",
        object: "response",
        created_at: T0 / 1000,
        status: "completed",
        model: "gpt-4o-mini",
        usage: counts(0, 1_000_000),
      }),
      answered({
        object: "list",
        model: "text-embedding-3-small",
        data: [],
        usage: { prompt_tokens: 1_000_000, total_tokens: 1_000_000 },
      }),
      answered({ error: { message: "No such model" } }, 404),
      { response: null, error: { code: "request_timeout", message: "Timed out" } },
      { response: null, error: { code: "batch_expired", message: "Too late" } },
      { response: null, error: { code: "batch_cancelled", message: "Cancelled" } },
    ];
    const timed = { ...batch, ts: iso(T0), model: "gpt-4o-mini", outcome: "complete" };
    const failed = { ...batch, model: "unknown", outcome: "error" };
    expect(
      await sentTwice(
        "openai-batch",
        results.map((result, index) => ({ id: `batch_req_${index}`, custom_id: `job-${index}`, ...result })),
      ),
    ).toEqual([
      { ...chatTurn, ...timed, id: "a", ...counts(1_000_000, 0), cost_usd: 0.075 },
      { ...timed, id: "b", stop_reason: "completed", ...counts(0, 1_000_000), cost_usd: 0.3 },
      {
        ...batch,
        id: "batch_req_2",
        model: "text-embedding-3-small",
        purpose: "embedding",
        outcome: "unknown",
        input_tokens: 1_000_000,
        cost_usd: 0.01,
      },
      { ...failed, id: "batch_req_3", error: "No such model", cost_usd: 0 },
      { ...failed, id: "batch_req_4", error: "Timed out" },
    ]);
  });
});

describe("Bedrock's invocation log", () => {
  const PROFILE = "arn:aws:bedrock:us-east-1:111122223333";
  const metrics = { "amazon-bedrock-invocationMetrics": { invocationLatency: 765, firstByteLatency: 690 } };
  const timed = { duration_ms: 765, ttft_ms: 690 };

  test.each([
    [
      "Converse",
      {
        input: { inputBodyJson: { inferenceConfig: { maxTokens: 512 }, toolConfig: { tools: [{}, {}] } } },
        output: { outputBodyJson: converse },
        requestMetadata: { team: "a" },
        identity: { arn: "arn:aws:iam::1:user/app" },
      },
      {
        ...converseTurn,
        max_output_tokens: 512,
        tools_offered: 2,
        tags: { team: "a" },
        user: "arn:aws:iam::1:user/app",
      },
    ],
    [
      "bodies in S3",
      {
        modelId: `${PROFILE}:inference-profile/us.m`,
        input: {
          inputBodyS3Path: "s3://logs/in",
          inputTokenCount: 6,
          cacheReadInputTokenCount: 30,
          cacheWriteInputTokenCount: 64,
        },
        output: { outputTokenCount: 167 },
      },
      { model: "us.m", outcome: "unknown", ...counts(100, 167), cache_read_tokens: 30, cache_write_tokens: 64 },
    ],
    [
      "Anthropic's stream, through an application's profile",
      {
        modelId: `${PROFILE}:application-inference-profile/abc123`,
        input: { inputBodyJson: { max_tokens: 50 }, inputTokenCount: 6, cacheReadInputTokenCount: 94 },
        output: {
          outputTokenCount: 9,
          outputBodyJson: [
            {
              type: "message_start",
              message: message(
                { ...counts(6, 1), cache_read_input_tokens: 94 },
                { model: "answered", stop_reason: null },
              ),
            },
            { type: "content_block_start", index: 0, content_block: { type: "text", text: "" } },
            { type: "content_block_delta", index: 0, delta: { text: "Hi" } },
            { type: "message_delta", delta: { stop_reason: "end_turn" }, usage: { output_tokens: 9 } },
            { type: "message_stop", ...metrics },
          ],
        },
      },
      { ...said, ...timed, model: "answered", ...counts(100, 9), cache_read_tokens: 94, max_output_tokens: 50 },
    ],
    [
      "Converse's stream",
      {
        output: {
          outputBodyJson: [
            { messageStart: { role: "assistant" } },
            { contentBlockDelta: { delta: { text: "Hi" } } },
            { contentBlockStart: { start: { toolUse: { name: "f" } } } },
            { messageStop: { stopReason: "tool_use" } },
            { metadata: { usage: { inputTokens: 30, outputTokens: 70 }, metrics: { latencyMs: 900 } } },
          ],
        },
      },
      { ...said, stop_reason: "tool_use", outcome: "tool_call", tool_calls: 1, ...counts(30, 70), duration_ms: 900 },
    ],
    [
      "Llama's stream",
      {
        input: { inputBodyJson: { max_gen_len: 2 }, inputTokenCount: 15 },
        output: {
          outputTokenCount: 2,
          outputBodyJson: [
            { generation: "H", stop_reason: null },
            { generation: "i", stop_reason: "length", ...metrics },
          ],
        },
      },
      { ...timed, stop_reason: "length", outcome: "truncated", text_length: 2, ...counts(15, 2), max_output_tokens: 2 },
    ],
    [
      "an embedding",
      { modelId: "amazon.titan-embed-text-v2:0", input: { inputTokenCount: 8 }, output: {} },
      {
        model: "amazon.titan-embed-text-v2:0",
        purpose: "embedding",
        outcome: "unknown",
        input_tokens: 8,
        cost_usd: expect.closeTo(8 * 0.02e-6, 12),
      },
    ],
    ["an error", { errorCode: "ThrottlingException" }, { outcome: "error", error: "ThrottlingException", cost_usd: 0 }],
  ])("%s", async (_, fields, expected) => {
    const line = { schemaType: "ModelInvocationLog", timestamp: iso(T0), requestId: "r-1", modelId: "m", ...fields };
    expect(await stored([line, line], {}, ["id", "ts", "cost_usd"])).toEqual([
      { id: "r-1", ts: iso(T0), provider: "bedrock", model: "m", ...expected },
    ]);
  });
});

test.each([
  ["source=runner.go:159", "limit=2050 prompt=6100 keep=4 new=2050", 2050],
  ["source=llama_server.go:314", "limit=4096 prompt=6100 keep=4 new=4095", 4096],
  ["source=llama_server.go:314", "limit=2050 prompt=6100 keep=4 new=2050", 4096],
  ["source=llama_server.go:314", "limit=2051 prompt=6100 keep=5 new=2051", 4096],
])("Ollama's truncated prompt (%s %s) gives the window and the clipped size", async (source, figures, window) => {
  const service = `ollama${services++}`;
  const line = `Nov 02 22:57:57 gpu ollama[1011]: time=${iso(T0)} level=WARN ${source} msg="truncating input prompt" ${figures}`;
  expect(await (await server.post(line, { service })).json()).toMatchObject({ accepted: 1, warnings: [] });
  expect((await server.read("windows", { service })).rows).toMatchObject([
    { provider: "ollama", runtime: window, smallest_rejected: 6100 },
  ]);
});
