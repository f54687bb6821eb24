import { iso } from "./read";

// Lines as each agent writes them, without what no reader looks at.

export const SONNET = "claude-sonnet-4-5-20250929";
export const HAIKU = "claude-haiku-4-5-20251001";

type Tokens = [fresh: number, read: number, write: number, output: number];

export const claudeUsage = ([input_tokens, read, write, output_tokens]: Tokens) => ({
  input_tokens,
  cache_read_input_tokens: read,
  cache_creation_input_tokens: write,
  output_tokens,
});

export const claudeMessage = (id: string, tokens: Tokens, more = {}) => ({
  id,
  type: "message",
  role: "assistant",
  model: SONNET,
  content: [{ type: "text", text: "PRIVATE words" }],
  stop_reason: null,
  usage: claudeUsage(tokens),
  ...more,
});

export const printedReply = (message, more = {}) => ({
  type: "assistant",
  message,
  parent_tool_use_id: null,
  session_id: "s1",
  uuid: `line-${message.id}`,
  ...more,
});

export const transcriptReply = (ts: number, message, more = {}) => ({
  type: "assistant",
  parentUuid: null,
  sessionId: "s1",
  uuid: `line-${message.id}`,
  timestamp: iso(ts),
  message,
  ...more,
});

export const claudeResult = (uuid: string, own: Tokens, totals: Record<string, Tokens>, more = {}) => ({
  type: "result",
  subtype: "success",
  is_error: false,
  num_turns: 2,
  duration_ms: 9000,
  result: "PRIVATE words",
  stop_reason: "end_turn",
  session_id: "s1",
  uuid,
  usage: claudeUsage(own),
  modelUsage: Object.fromEntries(
    Object.entries(totals).map(([model, [inputTokens, read, write, outputTokens]]) => [
      model,
      {
        inputTokens,
        outputTokens,
        cacheReadInputTokens: read,
        cacheCreationInputTokens: write,
        contextWindow: 200_000,
      },
    ]),
  ),
  ...more,
});

export const streamEvent = (event, more = {}) => ({
  type: "stream_event",
  event,
  session_id: "s1",
  parent_tool_use_id: null,
  uuid: `line-${event.type}`,
  ...more,
});

export const piHeader = (ts: number, id: string, parent?: string) => ({
  type: "session",
  version: 3,
  id,
  timestamp: iso(ts),
  cwd: "/home/a",
  parentSession: parent && `/home/a/.pi/agent/sessions/2026-01-01T00-00-00-000Z_${parent}.jsonl`,
});

export const piReply = (ts: number, id: string, more = {}) => ({
  type: "message",
  id,
  parentId: null,
  timestamp: iso(ts + 2000),
  message: {
    role: "assistant",
    content: [{ type: "text", text: "PRIVATE words" }],
    api: "anthropic-messages",
    provider: "anthropic",
    model: "claude-sonnet-4-5",
    usage: { input: 10, output: 300, cacheRead: 2000, cacheWrite: 100, totalTokens: 2410, cost: { total: 0.25 } },
    stopReason: "stop",
    timestamp: ts,
    ...more,
  },
});

export const piCompaction = (ts: number) => ({
  type: "compaction",
  id: "c0c0c0c0",
  parentId: "a1",
  timestamp: iso(ts),
  summary: "PRIVATE words",
  firstKeptEntryId: "a1",
  tokensBefore: 150_000,
  usage: { input: 9000, output: 800, cacheRead: 0, cacheWrite: 0, totalTokens: 9800, cost: { total: 0.5 } },
});

export const geminiHeader = (ts: number) => ({ sessionId: "s1", projectHash: "ab", startTime: iso(ts), kind: "main" });

export const geminiReply = (ts: number, id: string, more = {}) => ({
  id,
  timestamp: iso(ts),
  type: "gemini",
  content: "PRIVATE words",
  model: "gemini-2.5-pro",
  tokens: { input: 12_000, output: 400, cached: 9000, thoughts: 300, tool: 50, total: 12_750 },
  ...more,
});

export const codexLine = (ts: number, type: string, payload: object) => ({ timestamp: iso(ts), type, payload });

/** The usage of several calls, each of which is known by its input. */
const codexTotals = (inputs: number[]) => {
  const input_tokens = inputs.reduce((sum, input) => sum + input, 0);
  const output_tokens = 50 * inputs.length;
  return { input_tokens, cached_input_tokens: 0, output_tokens, total_tokens: input_tokens + output_tokens };
};

/** For the last of `inputs`. */
export const codexCount = (ts: number, inputs: number[], last: object = codexTotals(inputs.slice(-1))) =>
  codexLine(ts, "event_msg", {
    type: "token_count",
    info: { last_token_usage: last, total_token_usage: codexTotals(inputs), model_context_window: 258_400 },
  });

export const codexRecord = (ts: number, inputs: number[]) =>
  codexLine(ts, "token_usage_record", {
    response_id: `resp_${inputs.at(-1)}`,
    usage: codexTotals(inputs.slice(-1)),
    thread_token_usage: codexTotals(inputs),
  });

/** Two calls, a compaction and two more, as a release that writes both kinds of usage line has them. */
export function compactedRollout(ts: number) {
  const compaction = codexRecord(ts + 5000, [1000, 2000, 9000]);
  return [
    codexLine(ts, "session_meta", { id: "s1", timestamp: iso(ts), source: "cli", model_provider: "openai" }),
    codexLine(ts + 1, "turn_context", { model: "gpt-5" }),
    codexRecord(ts + 1000, [1000]),
    codexCount(ts + 1500, [1000]),
    codexRecord(ts + 2000, [1000, 2000]),
    codexCount(ts + 2200, [1000]),
    codexCount(ts + 2500, [1000, 2000]),
    compaction,
    codexLine(ts + 5100, "compacted", {
      compaction_response_id: "resp_9000",
      latest_token_usage_record: compaction.payload,
    }),
    codexCount(ts + 5200, [1000, 2000], {
      input_tokens: 0,
      cached_input_tokens: 0,
      output_tokens: 0,
      total_tokens: 700,
    }),
    codexLine(ts + 5500, "event_msg", {
      type: "thread_settings_applied",
      thread_settings: { service_tier: "priority" },
    }),
    codexRecord(ts + 6000, [1000, 2000, 9000, 3000]),
    codexCount(ts + 6500, [1000, 2000, 3000]),
    codexRecord(ts + 7000, [1000, 2000, 9000, 3000, 4000]),
    codexCount(ts + 7500, [1000, 2000, 3000, 4000]),
  ];
}
