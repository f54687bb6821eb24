import { APIS } from "../calls";
import { logged } from "../channels/logged";
import { makeAiSdkClient } from "../clients/ai-sdk";
import { REFUSAL } from "../provider/dialect";
import { AI_SDK_REASONS, PROVIDER_REASONS } from "../reasons";
import type { Sender } from "../sender";

export default {
  title: "`ai` 7, logged",
  apis: APIS,
  channel: logged(makeAiSdkClient(7)),
  // A result has the provider's word beside the SDK's, and Turnlog keeps whichever says more.
  reasons: {
    chat: AI_SDK_REASONS.chat,
    responses: { ...AI_SDK_REASONS.responses, cut: "max_output_tokens" },
    messages: { ...PROVIDER_REASONS.messages, tool: "tool-calls" },
  },
  gaps: [
    // A result holds the bodies of the request and response only if asked to.
    { unknown: ["tools_offered"] },
    { apis: ["chat"], unknown: ["service_tier"] },
    { apis: ["chat", "responses"], kinds: ["refused"], says: { text_length: REFUSAL.length } },
  ],
} satisfies Sender;
