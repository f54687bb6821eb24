import { traced } from "../channels/traced";
import { callAnthropic } from "../clients/anthropic";
import { CONTENT, FAILURES } from "../gaps";
import type { Sender } from "../sender";

export default {
  title: "`@anthropic-ai/sdk`'s own spans",
  apis: ["messages"],
  channel: traced(callAnthropic),
  gaps: [
    { unknown: [...CONTENT, "tools_offered"] },
    { kinds: FAILURES, unknown: ["error", "rejected_tokens"] },
    { kinds: ["aborted"], unknown: ["stop_reason"] },
    { streamed: true, kinds: ["refused"], unknown: ["ttft_ms"] },
  ],
} satisfies Sender;
