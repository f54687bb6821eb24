import type { Reply } from "./calls";

/** A word for each way that a reply ends. */
export type Reasons = Record<Reply["ending"], string>;

/** As Turnlog stores each API's own. OpenAI's refusals show only in the content. */
export const PROVIDER_REASONS = {
  chat: { natural: "stop", cut: "length", tool: "tool_calls", refusal: "refusal" },
  responses: { natural: "completed", cut: "max_output_tokens", tool: "completed", refusal: "refusal" },
  messages: { natural: "end_turn", cut: "max_tokens", tool: "tool_use", refusal: "refusal" },
} satisfies Record<string, Reasons>;

const inEveryApi = (reasons: Reasons) => ({ chat: reasons, responses: reasons, messages: reasons });

export const AI_SDK_REASONS = inEveryApi({
  natural: "stop",
  cut: "length",
  tool: "tool-calls",
  refusal: "content-filter",
});
export const GEN_AI_REASONS = inEveryApi({ natural: "stop", cut: "length", tool: "tool_call", refusal: "refusal" });
