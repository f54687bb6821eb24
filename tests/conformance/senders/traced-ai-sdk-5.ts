import { APIS } from "../calls";
import { traced } from "../channels/traced";
import { makeAiSdkClient } from "../clients/ai-sdk";
import { CONTENT, COUNTS } from "../gaps";
import { AI_SDK_REASONS } from "../reasons";
import type { Sender } from "../sender";

export default {
  title: "`ai` 5 telemetry",
  apis: APIS,
  channel: traced(makeAiSdkClient(5, { telemetry: true })),
  reasons: AI_SDK_REASONS,
  gaps: [
    // Only the outer span is ended, and it is no model call.
    { streamed: true, kinds: ["aborted"], lost: true },
    { apis: ["chat"], unknown: ["service_tier"] },
    { apis: ["chat", "responses"], streamed: false, unknown: ["cache_read_tokens", "reasoning_tokens"] },
    { apis: ["chat", "responses"], kinds: ["refused"], says: { stop_reason: "stop" } },
    {
      apis: ["responses"],
      streamed: false,
      kinds: ["refused"],
      unknown: ["id", "model", "stop_reason", ...COUNTS, ...CONTENT],
      says: { error: "Invalid JSON response" },
    },
  ],
} satisfies Sender;
