// One reply, cut at its cap after 7 visible characters, as each API sends it whole and streamed.
const PIECES = ["Hello", " 界"];
const text = PIECES.join("");

const chatUsage = {
  prompt_tokens: 30,
  completion_tokens: 12,
  total_tokens: 42,
  prompt_tokens_details: { cached_tokens: 10 },
};
const chunk = (fields) => ({
  id: "chatcmpl-abc",
  object: "chat.completion.chunk",
  created: 1,
  model: "answered",
  usage: null,
  ...fields,
});
const delta = (fields, finish_reason = null) => chunk({ choices: [{ index: 0, delta: fields, finish_reason }] });

export const chat = {
  whole: {
    ...chunk({ object: "chat.completion", usage: chatUsage }),
    choices: [{ index: 0, message: { role: "assistant", content: text }, finish_reason: "length" }],
  },
  events: [
    delta({ role: "assistant", content: "" }),
    ...PIECES.map((content) => delta({ content })),
    delta({}, "length"),
    chunk({ choices: [], usage: chatUsage }),
    "[DONE]",
  ],
  toolEvents: [
    ...[0, 0, 1].map((index) => delta({ tool_calls: [{ index, function: { arguments: "{}" } }] })),
    delta({}, "tool_calls"),
    "[DONE]",
  ],
};

const started = { id: "resp_1", object: "response", model: "answered", status: "in_progress", output: [] };
const response = {
  ...started,
  status: "incomplete",
  incomplete_details: { reason: "max_output_tokens" },
  output: [{ type: "message", role: "assistant", content: [{ type: "output_text", text }] }],
  usage: { input_tokens: 30, output_tokens: 12, total_tokens: 42, input_tokens_details: { cached_tokens: 10 } },
};

export const responses = {
  whole: response,
  events: [
    { type: "response.created", response: started },
    ...PIECES.map((piece) => ({ type: "response.output_text.delta", delta: piece })),
    { type: "response.incomplete", response },
  ],
};

const usage = { input_tokens: 20, cache_read_input_tokens: 10 };
const message = { id: "msg_1", type: "message", role: "assistant", model: "answered" };

export const anthropic = {
  whole: {
    ...message,
    content: [{ type: "text", text }],
    stop_reason: "max_tokens",
    usage: { ...usage, output_tokens: 12 },
  },
  events: [
    {
      type: "message_start",
      message: { ...message, content: [], stop_reason: null, usage: { ...usage, output_tokens: 1 } },
    },
    { type: "content_block_start", index: 0, content_block: { type: "text", text: "" } },
    ...PIECES.map((piece) => ({ type: "content_block_delta", index: 0, delta: { type: "text_delta", text: piece } })),
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason: "max_tokens" }, usage: { input_tokens: null, output_tokens: 12 } },
    { type: "message_stop" },
  ],
};

const geminiChunk = (parts, usage, ending = {}) => ({
  candidates: [{ content: { role: "model", parts }, index: 0, ...ending }],
  usageMetadata: { promptTokenCount: 30, cachedContentTokenCount: 10, thoughtsTokenCount: 8, ...usage },
  modelVersion: "answered",
  responseId: "AdVRaMmD",
});
const thought = { text: "Let me see.", thought: true };
const geminiEnd = [{ candidatesTokenCount: 4, totalTokenCount: 42 }, { finishReason: "MAX_TOKENS" }];

export const gemini = {
  whole: geminiChunk([thought, { text }], ...geminiEnd),
  events: [
    geminiChunk([thought], { totalTokenCount: 38 }),
    geminiChunk([{ text: PIECES[0] }], { candidatesTokenCount: 1, totalTokenCount: 39 }),
    geminiChunk([{ text: PIECES[1] }], ...geminiEnd),
  ],
  // Vertex sends the arguments of a call in pieces.
  toolEvents: [
    geminiChunk([{ functionCall: { name: "read", willContinue: true } }], {}),
    geminiChunk([{ functionCall: { partialArgs: [{ jsonPath: "$.path", stringValue: "a" }] } }], {}),
    geminiChunk([{ functionCall: { name: "read", args: {} } }], { candidatesTokenCount: 3 }, { finishReason: "STOP" }),
  ],
};
