import { expect, test } from "vitest";
import { genAi, openAiChat } from "./examples";
import { logs, span, traces } from "./otlp-exports";
import { iso, read, recordOf, recordsOf, T0 } from "./read";

const call = { id: "call-1", ts: T0, text: "Hi" };
const ofSpan = (attributes: object, rest = {}) => recordOf(traces([{ ...span(T0, attributes), ...rest }]));
const figures = { input_tokens: 1000, cache_read_tokens: 900, output_tokens: 50, outcome: "truncated" };

test.each([
  [
    "the GenAI conventions",
    {
      ...genAi(call),
      "gen_ai.output.messages": JSON.stringify([
        {
          parts: [
            { type: "reasoning", content: "Hm" },
            { type: "text", content: "Hi" },
          ],
        },
      ]),
    },
  ],
  [
    "their oldest form",
    {
      "gen_ai.system": "openai",
      "gen_ai.request.model": "m",
      "gen_ai.response.finish_reasons": '["length"]',
      "gen_ai.usage.prompt_tokens": 1000,
      "gen_ai.usage.completion_tokens": 50,
      "gen_ai.usage.cache_read_input_tokens": 900,
      "gen_ai.completion": '[{"content":"Hi"}]',
    },
  ],
  [
    "OpenLLMetry, whose Gemini output lacks the thoughts",
    {
      "llm.request.type": "chat",
      "gen_ai.request.model": "m",
      "gen_ai.completion.0.finish_reason": "length",
      "gen_ai.completion.0.content": "Hi",
      "gen_ai.usage.input_tokens": 1000,
      "gen_ai.usage.cache_read_input_tokens": 900,
      "gen_ai.usage.output_tokens": 20,
      "llm.usage.total_tokens": 1050,
    },
  ],
  [
    "OpenInference, whose reason is only in the response",
    {
      "openinference.span.kind": "LLM",
      "llm.model_name": "m",
      "llm.token_count.prompt": 1000,
      "llm.token_count.completion": 50,
      "output.value": JSON.stringify(openAiChat(call)),
    },
  ],
  [
    "AI SDK 5 on Anthropic",
    {
      "ai.operationId": "ai.streamText.doStream",
      "ai.model.provider": "anthropic.messages",
      "ai.model.id": "m",
      "ai.response.finishReason": "length",
      "ai.response.text": "Hi",
      "ai.usage.inputTokens": 100,
      "ai.usage.cachedInputTokens": 900,
      "ai.usage.outputTokens": 50,
    },
  ],
  [
    "AI SDK 6 on Anthropic",
    {
      "ai.operationId": "ai.generateText.doGenerate",
      "ai.model.provider": "anthropic.messages",
      "ai.model.id": "m",
      "ai.response.finishReason": "length",
      "ai.response.text": "Hi",
      "ai.usage.inputTokens": 1000,
      "ai.usage.inputTokenDetails.cacheReadTokens": 900,
      "ai.usage.outputTokens": 50,
    },
  ],
])("%s", async (_name, attributes) => {
  expect(await ofSpan(attributes)).toMatchObject({ ...figures, text_length: 2, ts: iso(T0), duration_ms: 2000 });
});

test("text that was not recorded is unknown, not blank", async () => {
  expect((await ofSpan(genAi(call))).text_length).toBeUndefined();
});

test("spans that only repeat their children's usage are skipped", async () => {
  const labels = [
    { "gen_ai.operation.name": "invoke_agent" },
    { "gen_ai.operation.name": "embeddings" },
    { "openinference.span.kind": "CHAIN" },
    { "ai.operationId": "ai.generateText" },
    { "traceloop.span.kind": "workflow", "turnlog.billing": "free" },
  ];
  const usage = { "gen_ai.request.model": "m", "gen_ai.usage.output_tokens": 50 };
  const around = labels.map((label, parent) => span(T0, { ...usage, ...label }, { id: parent + 1, parent }));
  expect(await read(traces([...around, span(T0, genAi(call), { id: 6, parent: 5 })]))).toMatchObject({
    accepted: 1,
    skipped: 5,
  });
});

test("the resource names the origin, and turnlog attributes set any field", async () => {
  const attributes = {
    ...genAi(call),
    "gen_ai.context.window_size": 200_000,
    "turnlog.output_tokens": 60,
    "turnlog.tag.lang": "zh",
    "turnlog.route": "writer",
  };
  const resource = {
    "service.name": "bots",
    "service.version": "1.2",
    "k8s.pod.name": "p1",
    "deployment.environment.name": "prod",
    "turnlog.billing": "free",
  };
  expect(
    await recordsOf(
      traces(
        [span(T0, attributes), span(T0, { "turnlog.type": "startup", "turnlog.context_window": 1e6 }, { id: 2 })],
        resource,
      ),
    ),
  ).toMatchObject([
    {
      service: "bots",
      version: "1.2",
      instance: "p1",
      env: "prod",
      billing: "free",
      context_window: 200_000,
      output_tokens: 60,
      route: "writer",
      tags: { lang: "zh" },
    },
    { type: "startup", service: "bots", context_window: 1e6 },
  ]);
});

test("base64 ids and named enums read as hex and numbers do", async () => {
  const ids = {
    traceId: Buffer.from("AB".repeat(16), "hex").toString("base64"),
    status: { code: "STATUS_CODE_ERROR", message: "boom" },
  };
  const expected = { trace_id: "ab".repeat(16), error: "boom" };
  expect(await ofSpan(genAi(call), ids)).toMatchObject(expected);
  expect(await ofSpan(genAi(call), { traceId: "AB".repeat(16), status: { code: 2, message: "boom" } })).toMatchObject(
    expected,
  );
});

test("a log record is a GenAI event, Claude Code's, or a line in its body or attributes", async () => {
  const turn = { model: "m", stop_reason: "length", input_tokens: 1000, cache_read_tokens: 900, output_tokens: 50 };
  const claude = {
    "event.name": "api_request",
    model: "m",
    input_tokens: "100",
    cache_read_tokens: "900",
    output_tokens: "50",
    request_id: "req_1",
  };
  const records = await recordsOf(
    logs(
      [
        { ts: T0, eventName: "gen_ai.client.inference.operation.details", attributes: genAi(call) },
        {
          ts: T0,
          eventName: "gen_ai.choice",
          attributes: { "gen_ai.system": "openai" },
          body: { finish_reason: "stop", message: {} },
        },
        { ts: T0, body: JSON.stringify(turn) },
        { ts: T0, body: turn },
        { ts: T0, body: "turn done", attributes: turn },
        { ts: T0, body: "just a log line" },
        { ts: T0, body: "claude_code.api_request", attributes: claude },
      ],
      { "service.name": "chat" },
    ),
  );
  const common = { service: "chat", ts: iso(T0), input_tokens: 1000, output_tokens: 50 };
  expect(records).toMatchObject([common, common, common, common, { ...common, id: "req_1" }]);
});
