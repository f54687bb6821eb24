import { traced } from "../channels/traced";
import { callAnthropic } from "../clients/anthropic";
import { load } from "../clients/client";
import { DETAILS } from "../gaps";
import type { Sender } from "../sender";

export default {
  title: "OpenInference for Anthropic",
  apis: ["messages"],
  channel: traced(callAnthropic, () => [
    new (load("@arizeai/openinference-instrumentation-anthropic").AnthropicInstrumentation)(),
  ]),
  env: { ANTHROPIC_OPEN_TELEMETRY: "false" },
  gaps: [
    { streamed: true, unknown: ["id", "cache_write_1h_tokens", "reasoning_tokens", "service_tier", "ttft_ms"] },
    // It leaves out a count of 0.
    {
      streamed: true,
      kinds: ["whole", "cut", "starved", "blank", "tools", "tier", "refused", "aborted"],
      unknown: DETAILS,
    },
    { streamed: true, kinds: ["aborted"], unknown: ["stop_reason"] },
  ],
} satisfies Sender;
