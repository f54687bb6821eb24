import type { ContentBlock, Message, RawMessageStreamEvent } from "@anthropic-ai/sdk/resources";
import { THOUGHT, TOOL, TOOL_INPUT } from "../calls";
import { type Answer, type Dialect, frameByType, splitText } from "./dialect";

const REASONS = { natural: "end_turn", cut: "max_tokens", tool: "tool_use", refusal: "refusal" } as const;

function writeContent({ text, toolCalls, counts }: Answer): ContentBlock[] {
  const blocks: ContentBlock[] = [];
  if (counts.reasoning > 0) blocks.push({ type: "thinking", thinking: THOUGHT, signature: "c2lnbmVk" });
  // The API leaves `citations` out, though the type has it as null, and the AI SDK refuses a null.
  if (text) blocks.push({ type: "text", text, citations: undefined });
  for (let n = 0; n < toolCalls; n++)
    blocks.push({ type: "tool_use", id: `toolu_${n}`, name: TOOL.name, input: TOOL_INPUT, caller: { type: "direct" } });
  return blocks;
}

function writeBody(answer: Answer): Message {
  const { id, model, ending, counts, tier } = answer;
  return {
    id,
    type: "message",
    role: "assistant",
    model,
    content: writeContent(answer),
    container: null,
    diagnostics: null,
    stop_reason: REASONS[ending],
    stop_sequence: null,
    stop_details: ending === "refusal" ? { type: "refusal", category: "general_harms", explanation: null } : null,
    usage: {
      input_tokens: counts.input - counts.cacheRead - counts.cacheWrite,
      cache_read_input_tokens: counts.cacheRead,
      cache_creation_input_tokens: counts.cacheWrite,
      cache_creation: {
        ephemeral_5m_input_tokens: counts.cacheWrite - counts.cacheWriteHour,
        ephemeral_1h_input_tokens: counts.cacheWriteHour,
      },
      output_tokens: counts.output,
      output_tokens_details: { thinking_tokens: counts.reasoning },
      server_tool_use: null,
      service_tier: tier === "priority" ? tier : "standard",
      speed: "standard",
      inference_geo: "global",
    },
  };
}

function* writeBlockEvents(block: ContentBlock, index: number): Generator<RawMessageStreamEvent> {
  const [start, type] = ["content_block_start", "content_block_delta"] as const;
  if (block.type === "thinking") {
    yield { type: start, index, content_block: { ...block, thinking: "", signature: "" } };
    for (const thinking of splitText(block.thinking))
      yield { type, index, delta: { type: "thinking_delta", thinking } };
    yield { type, index, delta: { type: "signature_delta", signature: block.signature } };
  } else if (block.type === "text") {
    yield { type: start, index, content_block: { ...block, text: "" } };
    for (const text of splitText(block.text)) yield { type, index, delta: { type: "text_delta", text } };
  } else if (block.type === "tool_use") {
    yield { type: start, index, content_block: { ...block, input: {} } };
    for (const partial_json of splitText(JSON.stringify(block.input)))
      yield { type, index, delta: { type: "input_json_delta", partial_json } };
  }
  yield { type: "content_block_stop", index };
}

function writeEvents(answer: Answer): RawMessageStreamEvent[] {
  const message = writeBody(answer);
  const { stop_reason, stop_sequence, stop_details, container, usage } = message;
  // The cache's lifetimes and the tier come only at the start, with a placeholder for the output.
  const { cache_creation, service_tier, speed, inference_geo, ...totals } = usage;
  const begun = { ...usage, output_tokens: 1, output_tokens_details: null };
  return [
    {
      type: "message_start",
      message: { ...message, content: [], stop_reason: null, stop_details: null, usage: begun },
    },
    ...message.content.flatMap((block, index) => [...writeBlockEvents(block, index)]),
    { type: "message_delta", delta: { stop_reason, stop_sequence, stop_details, container }, usage: totals },
    { type: "message_stop" },
  ];
}

export const messages: Dialect = {
  path: "/v1/messages",
  idPrefix: "msg_",
  writeBody,
  writeEvents,
  frame: frameByType,
  writeError: ({ type, message }) => ({ type: "error", error: { type, message }, request_id: null }),
};
