import { APIS } from "../calls";
import { logged } from "../channels/logged";
import { makeAiSdkClient } from "../clients/ai-sdk";
import { CONTENT, COUNTS } from "../gaps";
import { AI_SDK_REASONS } from "../reasons";
import type { Sender } from "../sender";

export default {
  title: "`ai` 5, logged",
  apis: APIS,
  channel: logged(makeAiSdkClient(5)),
  reasons: { ...AI_SDK_REASONS, chat: { ...AI_SDK_REASONS.chat, refusal: "refusal" } },
  gaps: [
    // It drops a refusal's words, and fails to parse those of a whole Responses body.
    { apis: ["chat", "responses"], streamed: true, kinds: ["refused"], says: { stop_reason: "stop" } },
    {
      apis: ["responses"],
      streamed: false,
      kinds: ["refused"],
      unknown: ["id", "provider", "model", "stop_reason", "tools_offered", ...COUNTS, ...CONTENT],
      says: { error: "Invalid JSON response" },
    },
  ],
} satisfies Sender;
