import { APIS } from "../calls";
import { traced } from "../channels/traced";
import { makeAiSdkClient } from "../clients/ai-sdk";
import { CONTENT, COUNTS } from "../gaps";
import { REFUSAL } from "../provider/dialect";
import { AI_SDK_REASONS } from "../reasons";
import type { Sender } from "../sender";

export default {
  title: "`ai` 7 telemetry with `usage` and `providerMetadata`",
  apis: APIS,
  channel: traced(makeAiSdkClient(7, { telemetry: true, details: true })),
  reasons: AI_SDK_REASONS,
  gaps: [
    { streamed: true, kinds: ["aborted"], unknown: ["id", "model", "stop_reason", "ttft_ms", ...COUNTS, ...CONTENT] },
    { apis: ["chat", "responses"], streamed: true, kinds: ["starved", "blank"], unknown: ["ttft_ms"] },
    { apis: ["messages"], streamed: true, kinds: ["refused"], unknown: ["ttft_ms"] },
    { apis: ["chat"], unknown: ["service_tier"] },
    { apis: ["chat", "responses"], kinds: ["refused"], says: { text_length: REFUSAL.length } },
  ],
} satisfies Sender;
