import { APIS } from "../calls";
import { traced } from "../channels/traced";
import { makeAiSdkClient } from "../clients/ai-sdk";
import { REFUSAL } from "../provider/dialect";
import { AI_SDK_REASONS } from "../reasons";
import type { Sender } from "../sender";

export default {
  title: "`ai` 6 telemetry",
  apis: APIS,
  channel: traced(makeAiSdkClient(6, { telemetry: true })),
  reasons: AI_SDK_REASONS,
  gaps: [
    // Only the outer span is ended, and it is no model call.
    { streamed: true, kinds: ["aborted"], lost: true },
    { apis: ["chat"], unknown: ["service_tier"] },
    { apis: ["chat", "responses"], kinds: ["refused"], says: { text_length: REFUSAL.length } },
  ],
} satisfies Sender;
