import { afterAll, expect, test } from "vitest";
import { TestServer } from "../support/server";
import { logs, postExport, scopedTraces, span, storedTurns } from "./otlp-exports";
import { iso, T0 } from "./read";

const server = await TestServer.start();
afterAll(() => server.close());

/** All that a turn says, but for where it came from, and a cost that Turnlog worked out. */
function said({ id, ts, type, service, trace_id, attempt, judged, duration_ms, tags, ...rest }) {
  const { cost_usd, cost_source, extra_usage, ...fields } = rest;
  if (Object.keys(extra_usage).length > 0) fields.extra_usage = extra_usage;
  const known = Object.entries(fields).filter(([name, value]) => value !== null && !WORKED_OUT.test(name));
  return { ...Object.fromEntries(known), ...(cost_source === "reported" && { cost_usd }) };
}
const WORKED_OUT = /^(?:cost_|price)/;

const chat = { "gen_ai.operation.name": "chat", "gen_ai.request.model": "m" };
const usage = (counts) =>
  Object.fromEntries(Object.entries(counts).map(([name, count]) => [`gen_ai.usage.${name}`, count]));
const basic = { ...chat, ...usage({ input_tokens: 1000, output_tokens: 300 }) };
const counted = { input_tokens: 1000, output_tokens: 300, outcome: "unknown" };
const detailed = { ...counted, cache_read_tokens: 600, cache_write_tokens: 100, reasoning_tokens: 200 };
const stopped = { "gen_ai.response.finish_reasons": ["stop"] };
const aiSdk = (provider, more) => ({
  "ai.operationId": "ai.generateText.doGenerate",
  "ai.model.provider": provider,
  "ai.model.id": "m",
  ...more,
});
const langfuse = (fields) =>
  Object.fromEntries(
    Object.entries({ type: "generation", "model.name": "m", ...fields }).map(([name, value]) => [
      `langfuse.observation.${name}`,
      typeof value === "string" ? value : JSON.stringify(value),
    ]),
  );
const event = (name, attributes, after = 0) => ({
  name,
  timeUnixNano: `${T0 + after}000000`,
  attributes: span(T0, attributes).attributes,
});

let traceIds = 0;

// Each row: the emitter, its scope, its attributes, the turn, and the rest of the span.
test.each([
  [
    "bare names of the cache",
    "",
    { ...basic, ...usage({ cache_read_tokens: 600, cache_write_tokens: 100, reasoning_tokens: 200 }) },
    detailed,
  ],
  [
    "Sentry",
    "",
    {
      ...basic,
      ...usage({ "input_tokens.cached": 600, "input_tokens.cache_write": 100, "output_tokens.reasoning": 200 }),
      "gen_ai.response.text": '["Hi", "!"]',
    },
    { ...detailed, text_length: 3, tool_calls: 0 },
  ],
  [
    "Pydantic AI, with its content off",
    "pydantic-ai",
    {
      ...basic,
      ...stopped,
      ...usage({
        "details.cache_read_tokens": 600,
        "details.cache_write_tokens": 100,
        "details.reasoning_tokens": 200,
        "details.input_audio_tokens": 40,
      }),
      "gen_ai.output.messages": '[{"role":"assistant","parts":[{"type":"text"}]}]',
      "operation.cost": 0.25,
    },
    {
      ...detailed,
      extra_usage: { input_audio_tokens: 40 },
      cost_usd: 0.25,
      stop_reason: "stop",
      outcome: "complete",
      tool_calls: 0,
    },
  ],
  ...[
    ["opentelemetry.instrumentation.bedrock", { "gen_ai.provider.name": "aws.bedrock" }, "aws.bedrock"],
    ["", { "gen_ai.system": "AWS", "llm.request.type": "chat" }, "AWS"],
    ["@traceloop/instrumentation-anthropic", { "gen_ai.provider.name": "anthropic" }, "anthropic"],
  ].map(([scope, more, provider]) => [
    `OpenLLMetry on ${provider}, which leaves the cache out`,
    scope,
    { ...basic, ...more, ...stopped, ...usage({ "cache_read.input_tokens": 600, total_tokens: 1300 }) },
    { ...counted, provider, input_tokens: 1600, cache_read_tokens: 600, stop_reason: "stop", outcome: "complete" },
  ]),
  [
    "OpenLLMetry on LangChain on Bedrock, which does not",
    "opentelemetry.instrumentation.langchain",
    { ...basic, "gen_ai.system": "AWS", ...usage({ cache_read_input_tokens: 600 }) },
    { ...counted, provider: "AWS", cache_read_tokens: 600 },
  ],
  [
    "OpenLIT on Gemini, with no price",
    "openlit.instrumentation.google_ai_studio",
    { ...basic, ...usage({ reasoning_tokens: 200, cost: 0 }), "gen_ai.server.time_to_first_token": 0.25 },
    { ...counted, output_tokens: 500, reasoning_tokens: 200, ttft_ms: 250 },
  ],
  [
    "LiteLLM",
    "litellm",
    {
      "llm.request.type": "acompletion",
      "gen_ai.request.model": "m",
      ...usage({ prompt_tokens: 1000, completion_tokens: 300 }),
      "gen_ai.cost.total_cost": 0.5,
    },
    { ...counted, cost_usd: 0.5 },
  ],
  [
    "Strands on Bedrock",
    "strands.telemetry.tracer",
    {
      ...basic,
      "gen_ai.system": "strands-agents",
      ...usage({ cache_read_input_tokens: 600, cache_write_input_tokens: 100, total_tokens: 2000 }),
      "gen_ai.server.time_to_first_token": 250,
    },
    {
      ...counted,
      provider: "strands-agents",
      input_tokens: 1700,
      cache_read_tokens: 600,
      cache_write_tokens: 100,
      ttft_ms: 250,
      text_length: 2,
      tool_calls: 1,
      stop_reason: "tool_use",
      outcome: "tool_call",
    },
    {
      events: [
        event("gen_ai.choice", { finish_reason: "tool_use", message: '[{"text":"Hi"},{"toolUse":{"name":"f"}}]' }),
      ],
    },
  ],
  [
    "Google's ADK, whose thoughts are in its copy of the response",
    "gcp.vertex.agent",
    {
      "gen_ai.request.model": "m",
      ...usage({ input_tokens: 1000, output_tokens: 100 }),
      "gcp.vertex.agent.llm_response": JSON.stringify({
        content: { parts: [{ text: "Hm", thought: true }] },
        finish_reason: "MAX_TOKENS",
        usage_metadata: {
          prompt_token_count: 1000,
          candidates_token_count: 100,
          thoughts_token_count: 200,
          total_token_count: 1300,
        },
      }),
    },
    { ...counted, reasoning_tokens: 200, text_length: 0, tool_calls: 0, stop_reason: "MAX_TOKENS", outcome: "starved" },
  ],
  [
    "Semantic Kernel",
    "",
    {
      "gen_ai.operation.name": "chat.completions",
      "gen_ai.request.model": "m",
      "gen_ai.response.prompt_tokens": 1000,
      "gen_ai.response.completion_tokens": 300,
      "gen_ai.response.finish_reason": "FinishReason.STOP,FinishReason.LENGTH",
    },
    { ...counted, stop_reason: "LENGTH", outcome: "truncated" },
  ],
  [
    "Spring AI, whose values are all text",
    "",
    { ...chat, ...usage({ input_tokens: "1000", output_tokens: "300" }), "gen_ai.response.finish_reasons": '["STOP"]' },
    { ...counted, stop_reason: "STOP", outcome: "complete" },
  ],
  [
    "Anthropic's own spans",
    "",
    {
      ...basic,
      ...usage({ "cache_write.input_tokens": 100 }),
      "anthropic.usage.cache_creation.ephemeral_1h_input_tokens": 60,
      "anthropic.response.service_tier": "priority",
      "gen_ai.response.time_to_first_chunk": 0.5,
    },
    { ...counted, cache_write_tokens: 100, cache_write_1h_tokens: 60, service_tier: "priority", ttft_ms: 500 },
  ],
  [
    "a tier that was asked for and not served",
    "",
    { ...basic, "openai.request.service_tier": "priority", "openai.response.service_tier": "default" },
    counted,
  ],
  [
    "AI SDK 5 on Anthropic, whose cache is only in the metadata",
    "ai",
    aiSdk("anthropic.messages", {
      "ai.usage.promptTokens": 10,
      "ai.usage.completionTokens": 300,
      "ai.response.providerMetadata": '{"anthropic":{"usage":{"input_tokens":10,"cache_read_input_tokens":150000}}}',
    }),
    { ...counted, provider: "anthropic", input_tokens: 150_010, cache_read_tokens: 150_000 },
  ],
  ...[
    ["6.0.357", { text_length: 0, tool_calls: 0, outcome: "empty" }],
    ["6.0.1", { outcome: "complete" }],
  ].map(([version, reply]) => [
    `AI SDK ${version} with no text`,
    "ai",
    aiSdk("openai.chat", {
      "ai.request.headers.user-agent": `ai/${version}`,
      "ai.usage.inputTokens": 1000,
      "ai.usage.outputTokens": 300,
      "ai.response.finishReason": "stop",
      "ai.response.providerMetadata": '{"openai":{}}',
    }),
    { ...counted, provider: "openai", stop_reason: "stop", ...reply },
  ]),
  [
    "OpenInference, whose first part is reasoning",
    "",
    {
      "openinference.span.kind": "LLM",
      "llm.model_name": "m",
      "llm.finish_reason": "end_turn",
      "llm.output_messages.0.message.contents.0.message_content.type": "reasoning",
      "llm.output_messages.0.message.contents.0.message_content.text": "Hm",
      "llm.invocation_parameters": '{"max_tokens":900,"service_tier":"flex"}',
    },
    {
      stop_reason: "end_turn",
      outcome: "empty",
      text_length: 0,
      tool_calls: 0,
      max_output_tokens: 900,
      service_tier: "flex",
      ttft_ms: 120,
    },
    { events: [event("First Token Stream Event", {}, 120)] },
  ],
  [
    "Langfuse's own names, which count each token once",
    "langfuse-sdk",
    langfuse({
      usage_details: {
        input: 300,
        input_cache_read: 600,
        input_cache_creation: 100,
        output: 100,
        output_reasoning: 200,
        total: 1300,
      },
      cost_details: { input: 0.25, output: 0.5 },
      "model.parameters": { max_tokens: "Infinity" },
      completion_start_time: JSON.stringify(iso(T0 + 300)),
      output: { role: "assistant", content: "Hi" },
    }),
    { ...detailed, cost_usd: 0.75, ttft_ms: 300, text_length: 2, tool_calls: 0 },
  ],
  [
    "Langfuse with OpenAI's usage",
    "langfuse-sdk",
    langfuse({
      usage_details: { prompt_tokens: 1000, completion_tokens: 300, prompt_tokens_details: { cached_tokens: 600 } },
    }),
    { ...counted, cache_read_tokens: 600 },
  ],
  [
    "a failure in Langfuse",
    "",
    langfuse({ level: "ERROR", status_message: "Overloaded" }),
    { error: "Overloaded", outcome: "error" },
  ],
  [
    "a rejection known only by its status",
    "",
    {
      ...chat,
      "gen_ai.request.model": "gpt-4o",
      ...usage({ input_tokens: 1000 }),
      "error.type": "APIError",
      "http.response.status_code": 429,
    },
    { model: "gpt-4o", input_tokens: 1000, error: "APIError", outcome: "error" },
  ],
  [
    "a stream whose end an older release of the official instrumentation missed",
    "@opentelemetry/instrumentation-openai",
    { ...chat, "gen_ai.response.id": "resp_1", "gen_ai.response.finish_reasons": ["stop"] },
    { outcome: "unknown" },
  ],
  [
    "a cancelled task",
    "",
    chat,
    { stop_reason: "cancelled", outcome: "aborted" },
    { status: { code: 2 }, events: [event("exception", { "exception.type": "asyncio.exceptions.CancelledError" })] },
  ],
])("%s", async (_name, scope, attributes, turn, rest = {}) => {
  const trace = ++traceIds;
  await postExport(server, scopedTraces([[scope, { ...span(T0, attributes, { trace }), ...rest }]]), `s${trace}`, true);
  const turns = await storedTurns(server, `s${trace}`);
  expect(turns.map(said)).toEqual([{ model: "m", ...turn }]);
  if (attributes["http.response.status_code"]) expect(turns[0].cost_usd).toBe(0);
});

test("Gemini CLI's events make one turn of each call, in one export or in any order", async () => {
  const common = (after) => ({ "session.id": "s", "installation.id": "i", "event.timestamp": iso(T0 + after) });
  const details = (after, more) => ({
    ts: T0 + after,
    body: "GenAI operation details",
    attributes: {
      ...common(after),
      "event.name": "gen_ai.client.inference.operation.details",
      "gen_ai.operation.name": "generate_content",
      "gen_ai.request.model": "m",
      "gen_ai.request.max_tokens": 4000,
      ...more,
    },
  });
  const own = (after, name, more) => ({
    ts: T0 + after,
    attributes: { ...common(after), "event.name": `gemini_cli.${name}`, model: "m", prompt_id: "p", ...more },
  });
  const reasons = ["stop", "stop", "content_filter"];
  const records = [
    own(0, "api_request"),
    details(0),
    own(900, "api_response", {
      input_token_count: 1000,
      output_token_count: 100,
      cached_content_token_count: 600,
      thoughts_token_count: 200,
      tool_token_count: 0,
      total_token_count: 1300,
      finish_reasons: reasons,
    }),
    details(900, {
      "gen_ai.response.id": "r1",
      "gen_ai.response.finish_reasons": reasons,
      ...usage({ input_tokens: 1000, output_tokens: 100 }),
      "gen_ai.output.messages": JSON.stringify(
        ["He", "llo"].map((content) => ({ parts: [{ type: "text", content }] })),
      ),
    }),
    own(2000, "api_error", { error: "Quota exceeded", status_code: 429 }),
    details(2000),
  ];
  const apart = records.map((record) => [record]);
  for (const [index, exports] of [[records], apart, apart.toReversed()].entries()) {
    for (const some of [...exports, records]) await postExport(server, logs(some), `gemini-${index}`, true);
    expect((await storedTurns(server, `gemini-${index}`)).map(said)).toEqual([
      {
        ...counted,
        model: "m",
        session: "s",
        cache_read_tokens: 600,
        reasoning_tokens: 200,
        max_output_tokens: 4000,
        text_length: 5,
        tool_calls: 0,
        stop_reason: "content_filter",
        outcome: "filtered",
      },
      { model: "m", session: "s", error: "Quota exceeded", outcome: "error" },
    ]);
  }
});

test("Python's console exporter, whose indented spans run together among other output", async () => {
  const printed = (id, parent_id, attributes, more = {}) =>
    JSON.stringify(
      {
        name: "chat m",
        context: { trace_id: `0x${"cd".repeat(16)}`, span_id: `0x000000000000000${id}`, trace_state: "[]" },
        parent_id,
        start_time: iso(T0 + id).replace("Z", "000Z"),
        end_time: iso(T0 + 900).replace("Z", "000Z"),
        status: { status_code: "UNSET" },
        attributes,
        events: [],
        resource: { attributes: { "service.name": "printed", "service.version": "7" }, schema_url: "" },
        ...more,
      },
      null,
      4,
    );
  const parent = "0x0000000000000001";
  const failure = {
    status: { status_code: "ERROR" },
    events: [{ name: "exception", attributes: { "exception.message": "Overloaded" } }],
  };
  const text = `starting\n${printed(2, parent, basic)}\n${printed(3, parent, chat, failure)}${printed(1, null, { ...basic, "gen_ai.operation.name": "invoke_agent" })}\ndone`;
  for (const _ of [1, 2]) expect(await (await server.post(text)).json()).toMatchObject({ rejected: 0, warnings: [] });
  const turns = await storedTurns(server, "printed");
  expect(turns.map(said)).toEqual([
    { model: "m", version: "7", ...counted },
    { model: "m", version: "7", error: "Overloaded", outcome: "error" },
  ]);
  expect(turns[0]).toMatchObject({ ts: iso(T0 + 2), duration_ms: 898, trace_id: "cd".repeat(16) });
  expect((await server.read("sources", { service: "printed" })).sources).toMatchObject([{ accepted: 6 }]);
});

test.each([
  [false, [{ outcome: "complete" }, { outcome: "complete" }, { stop_reason: "refusal", outcome: "filtered" }]],
  [
    true,
    [
      { outcome: "complete", text_length: 2, tool_calls: 0 },
      { outcome: "empty", text_length: 0, tool_calls: 0 },
      { stop_reason: "refusal", outcome: "filtered", text_length: 0, tool_calls: 0 },
    ],
  ],
])("the events of replies, which hold a refusal either way, with content %s", async (isRecorded, turns) => {
  const spans = turns.map((_, index) => span(T0 + index, { ...basic, ...stopped }, { trace: 900 + index }));
  const events = [
    { eventName: "gen_ai.choice", body: { index: 0, message: isRecorded ? { content: "Hi" } : {} } },
    { eventName: "gen_ai.choice", body: { index: 0, message: {} } },
    {
      eventName: "gen_ai.client.inference.operation.details",
      attributes: { "gen_ai.output.messages": [{ parts: [{ type: "refusal", refusal: "No" }] }] },
    },
  ].map((event, index) => ({ ts: T0, traceId: spans[index].traceId, spanId: spans[index].spanId, ...event }));
  const service = `content-${isRecorded}`;
  for (const body of [logs(events), scopedTraces(spans.map((each) => ["", each]))])
    await postExport(server, body, service);
  expect((await storedTurns(server, service)).map(said)).toEqual(
    turns.map((turn) => ({ model: "m", ...counted, stop_reason: "stop", ...turn })),
  );
});
