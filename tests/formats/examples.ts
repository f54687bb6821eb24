/** One call, as every format below tells it: 1,000 tokens in, 900 of them cached; 50 out, 30 of them reasoning. */
export interface Call {
  id: string;
  ts: number;
  text: string;
}

const iso = (ts: number) => new Date(ts).toISOString();
const seconds = (ts: number) => Math.floor(ts / 1000);
const model = "model-1";

export const native = ({ id, ts, text }: Call) => ({
  id,
  ts: iso(ts),
  model,
  stop_reason: "length",
  input_tokens: 1000,
  cache_read_tokens: 900,
  output_tokens: 50,
  reasoning_tokens: 30,
  text_length: text.length,
  context_window: 200_000,
  route: "reply",
  billing: "free",
});

export const openAiChat = ({ id, ts, text }: Call) => ({
  id,
  object: "chat.completion",
  created: seconds(ts),
  model,
  choices: [{ index: 0, finish_reason: "length", message: { role: "assistant", content: text, refusal: null } }],
  usage: {
    prompt_tokens: 1000,
    completion_tokens: 50,
    total_tokens: 1050,
    prompt_tokens_details: { cached_tokens: 900 },
    completion_tokens_details: { reasoning_tokens: 30 },
  },
});

export const anthropic = ({ id, text }: Call) => ({
  id,
  type: "message",
  role: "assistant",
  model,
  stop_reason: "max_tokens",
  content: [
    { type: "thinking", thinking: "Let me see." },
    { type: "text", text },
  ],
  usage: { input_tokens: 10, cache_read_input_tokens: 900, cache_creation_input_tokens: 90, output_tokens: 50 },
});

/** Lines in each foreign JSON format. */
export const JSON_FORMATS: Record<string, (call: Call) => object> = {
  "OpenAI Chat": openAiChat,
  "OpenAI Responses": ({ id, ts, text }) => ({
    id,
    object: "response",
    created_at: seconds(ts),
    model,
    status: "incomplete",
    incomplete_details: { reason: "max_output_tokens" },
    error: null,
    billing: { payer: "developer" },
    text: { format: { type: "text" } },
    output: [
      { type: "reasoning", summary: [{ type: "summary_text", text: "Let me see." }] },
      { type: "message", content: [{ type: "output_text", text }] },
    ],
    usage: {
      input_tokens: 1000,
      input_tokens_details: { cached_tokens: 900 },
      output_tokens: 50,
      output_tokens_details: { reasoning_tokens: 30 },
    },
  }),
  Anthropic: anthropic,
  Gemini: ({ id, text }) => ({
    responseId: id,
    modelVersion: model,
    candidates: [
      { finishReason: "MAX_TOKENS", content: { parts: [{ text: "Let me see.", thought: true }, { text }] } },
    ],
    usageMetadata: {
      promptTokenCount: 1000,
      cachedContentTokenCount: 900,
      candidatesTokenCount: 20,
      thoughtsTokenCount: 30,
    },
  }),
  "Bedrock Converse": ({ id, ts, text }) => ({
    id,
    ts,
    model,
    response: {
      stopReason: "max_tokens",
      output: {
        message: { role: "assistant", content: [{ reasoningContent: { reasoningText: { text: "Hm." } } }, { text }] },
      },
      usage: {
        inputTokens: 10,
        cacheReadInputTokens: 900,
        cacheWriteInputTokens: 90,
        outputTokens: 50,
        totalTokens: 1050,
      },
    },
  }),
  "Bedrock InvokeModel": ({ id, ts, text }) => ({
    id,
    ts,
    model,
    cache_read_tokens: 900,
    response: { generation: text, prompt_token_count: 1000, generation_token_count: 50, stop_reason: "length" },
  }),
  Ollama: ({ ts, text }) => ({
    model,
    created_at: iso(ts),
    message: { role: "assistant", content: text, thinking: "Let me see." },
    done: true,
    done_reason: "length",
    prompt_eval_count: 1000,
    eval_count: 50,
    cache_read_tokens: 900,
  }),
  Cohere: ({ id, ts, text }) => ({
    ts,
    model,
    response: {
      id,
      finish_reason: "MAX_TOKENS",
      message: { role: "assistant", content: [{ type: "text", text }] },
      usage: {
        billed_units: { input_tokens: 12, output_tokens: 48 },
        tokens: { input_tokens: 1000, output_tokens: 50 },
        cached_tokens: 900,
      },
    },
  }),
  "AI SDK": ({ id, ts, text }) => ({
    text,
    finishReason: "length",
    usage: {
      inputTokens: 1000,
      inputTokenDetails: { cacheReadTokens: 900 },
      outputTokens: 50,
      outputTokenDetails: { reasoningTokens: 30 },
    },
    response: { id, modelId: model, timestamp: iso(ts) },
  }),
  LangChain: ({ id, text }) => ({
    id,
    content: text,
    response_metadata: { model_name: model, finishReason: "MAX_TOKENS" },
    usage_metadata: {
      input_tokens: 1000,
      output_tokens: 20,
      total_tokens: 1050,
      input_token_details: { cache_read: 900 },
    },
  }),
  LiteLLM: (call) => ({
    id: call.id,
    call_type: "acompletion",
    status: "success",
    startTime: call.ts / 1000,
    endTime: call.ts / 1000 + 2,
    model,
    prompt_tokens: 1000,
    completion_tokens: 50,
    response_cost: 0.004,
    messages: [{ role: "user", content: call.text }],
    model_parameters: { max_tokens: 50 },
    response: openAiChat(call),
  }),
  "Claude Code": (call) => ({
    type: "assistant",
    uuid: `line-${call.id}`,
    parentUuid: null,
    sessionId: "session-1",
    timestamp: iso(call.ts),
    version: "2.1.0",
    message: anthropic(call),
  }),
  OpenCode: ({ id, ts, text }) => ({
    info: {
      id,
      sessionID: "session-1",
      role: "assistant",
      modelID: model,
      providerID: "openai",
      time: { created: ts, completed: ts + 2000 },
      finish: "length",
      cost: 0,
      tokens: { input: 100, output: 20, reasoning: 30, cache: { read: 900, write: 0 } },
    },
    parts: [{ type: "text", text }],
  }),
  "Hermes Agent": ({ id, ts, text }) => ({
    api_request_id: id,
    turn_id: "turn-1",
    session_id: "session-1",
    platform: "telegram",
    model: "alias",
    response_model: model,
    api_mode: "chat_completions",
    finish_reason: "incomplete",
    usage: {
      input_tokens: 100,
      cache_read_tokens: 900,
      cache_write_tokens: 0,
      prompt_tokens: 1000,
      output_tokens: 50,
      reasoning_tokens: 30,
    },
    assistant_content_chars: text.length,
    assistant_tool_call_count: 0,
    context_length: 200_000,
    started_at: ts / 1000,
    ended_at: ts / 1000 + 2,
  }),
  "ainovel-cli": ({ ts, text }) => ({
    role: "assistant",
    content: [{ type: "text", text }],
    stop_reason: "length",
    timestamp: iso(ts),
    usage: { provider: "deepseek", model, input: 910, output: 50, cache_read: 900, cache_write: 90 },
  }),
};

export const codexModel = (ts: number, name = model) => ({
  timestamp: iso(ts),
  type: "turn_context",
  payload: { model: name },
});

/** The usage line of a rollout's `nth` call, from 1. */
export function codexUsage(ts: number, nth: number) {
  const usage = (calls: number) => ({
    input_tokens: 1000 * calls,
    cached_input_tokens: 900 * calls,
    output_tokens: 50 * calls,
    reasoning_output_tokens: 30 * calls,
    total_tokens: 1050 * calls,
  });
  const info = { last_token_usage: usage(1), total_token_usage: usage(nth), model_context_window: 258_400 };
  return { timestamp: iso(ts), type: "event_msg", payload: { type: "token_count", info } };
}

export const logfmt = (fields: object) =>
  Object.entries(fields)
    .map(([key, value]) => `${key}=${/[ "]/.test(value) ? JSON.stringify(value) : value}`)
    .join(" ");

export const csv = (rows: object[], delimiter = ",") =>
  [Object.keys(rows[0] ?? {}), ...rows.map((row) => Object.values(row))]
    .map((cells) => cells.join(delimiter))
    .join("\r\n");

export const genAi = ({ id }: Call) => ({
  "gen_ai.operation.name": "chat",
  "gen_ai.provider.name": "openai",
  "gen_ai.request.model": "alias",
  "gen_ai.request.max_tokens": 50,
  "gen_ai.response.model": model,
  "gen_ai.response.id": id,
  "gen_ai.response.finish_reasons": ["length"],
  "gen_ai.usage.input_tokens": 1000,
  "gen_ai.usage.cache_read.input_tokens": 900,
  "gen_ai.usage.output_tokens": 50,
  "gen_ai.usage.reasoning.output_tokens": 30,
});
