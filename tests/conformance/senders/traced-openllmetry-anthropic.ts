import { traced } from "../channels/traced";
import { makeAnthropicClient } from "../clients/anthropic";
import { load } from "../clients/client";
import { FAILURES } from "../gaps";
import { GEN_AI_REASONS } from "../reasons";
import type { Sender } from "../sender";

export default {
  title: "OpenLLMetry for Anthropic 0.x",
  apis: ["messages"],
  // It cannot patch version 1, which has no `Completions`, and does not find version 0 under an alias by itself.
  channel: traced(makeAnthropicClient("anthropic-v0"), () => {
    const instrumentation = new (load("@traceloop/instrumentation-anthropic").AnthropicInstrumentation)();
    instrumentation.manuallyInstrument(load("anthropic-v0"));
    return [instrumentation];
  }),
  env: { ANTHROPIC_OPEN_TELEMETRY: "false" },
  reasons: GEN_AI_REASONS,
  gaps: [
    { unknown: ["id", "cache_write_1h_tokens", "reasoning_tokens", "service_tier", "ttft_ms", "tools_offered"] },
    { streamed: true, unknown: ["stop_reason"] },
    { streamed: true, kinds: FAILURES, lost: true },
  ],
} satisfies Sender;
