import type { ChatCompletion, ChatCompletionChunk, ChatCompletionMessageFunctionToolCall } from "openai/resources";
import { TOOL, TOOL_INPUT } from "../calls";
import { type Answer, type Dialect, REFUSAL, splitText, writeOpenAiError } from "./dialect";

const REASONS = { natural: "stop", cut: "length", tool: "tool_calls", refusal: "stop" } as const;

function writeToolCalls({ toolCalls }: Answer): ChatCompletionMessageFunctionToolCall[] {
  return Array.from({ length: toolCalls }, (_, n) => ({
    id: `call_${n}`,
    type: "function",
    function: { name: TOOL.name, arguments: JSON.stringify(TOOL_INPUT) },
  }));
}

function writeBody(answer: Answer): ChatCompletion {
  const { id, created, model, ending, text, counts, tier } = answer;
  const message: ChatCompletion.Choice["message"] = {
    role: "assistant",
    content: ending === "tool" || ending === "refusal" ? null : text,
    refusal: ending === "refusal" ? REFUSAL : null,
    annotations: [],
    ...(ending === "tool" && { tool_calls: writeToolCalls(answer) }),
  };
  return {
    id,
    object: "chat.completion",
    created,
    model,
    service_tier: tier ?? "default",
    choices: [{ index: 0, message, logprobs: null, finish_reason: REASONS[ending] }],
    usage: {
      prompt_tokens: counts.input,
      completion_tokens: counts.output,
      total_tokens: counts.input + counts.output,
      prompt_tokens_details: {
        cached_tokens: counts.cacheRead,
        cache_write_tokens: counts.cacheWrite,
        audio_tokens: 0,
      },
      completion_tokens_details: {
        reasoning_tokens: counts.reasoning,
        audio_tokens: 0,
        accepted_prediction_tokens: 0,
        rejected_prediction_tokens: 0,
      },
    },
  };
}

function writeEvents(answer: Answer, request): ChatCompletionChunk[] {
  const { choices, usage, ...shared } = writeBody(answer);
  const wantsUsage = request.stream_options?.include_usage;
  const head = { ...shared, object: "chat.completion.chunk", ...(wantsUsage && { usage: null }) } as const;
  const chunk = (delta: ChatCompletionChunk.Choice.Delta, finish_reason = null): ChatCompletionChunk => ({
    ...head,
    choices: [{ index: 0, delta, logprobs: null, finish_reason }],
  });
  const { content, refusal } = choices[0].message;
  return [
    chunk({ role: "assistant", content: content === null ? null : "", refusal: refusal === null ? null : "" }),
    ...splitText(content ?? "").map((part) => chunk({ content: part })),
    ...splitText(refusal ?? "").map((part) => chunk({ refusal: part })),
    ...writeToolCalls(answer).flatMap(({ id, type, function: { name, arguments: input } }, index) => [
      chunk({ tool_calls: [{ index, id, type, function: { name, arguments: "" } }] }),
      ...splitText(input).map((part) => chunk({ tool_calls: [{ index, function: { arguments: part } }] })),
    ]),
    chunk({}, choices[0].finish_reason),
    ...(wantsUsage ? [{ ...head, choices: [], usage }] : []),
  ];
}

export const chat: Dialect = {
  path: "/v1/chat/completions",
  idPrefix: "chatcmpl-",
  writeBody,
  writeEvents,
  frame: (event) => `data: ${JSON.stringify(event)}\n\n`,
  closing: "data: [DONE]\n\n",
  writeError: writeOpenAiError,
};
