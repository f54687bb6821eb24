import { traced } from "../channels/traced";
import { load } from "../clients/client";
import { makeOpenAiClient } from "../clients/openai";
import { CONTENT, COUNTS, DETAILS, FAILURES } from "../gaps";
import { GEN_AI_REASONS } from "../reasons";
import type { Sender } from "../sender";

export default {
  title: "OpenLLMetry for OpenAI 6",
  apis: ["chat", "responses"],
  // It passes over version 7, and does not find version 6 under an alias by itself.
  channel: traced(makeOpenAiClient("openai-v6"), () => {
    const instrumentation = new (load("@traceloop/instrumentation-openai").OpenAIInstrumentation)();
    instrumentation.manuallyInstrument(load("openai-v6").OpenAI);
    return [instrumentation];
  }),
  reasons: GEN_AI_REASONS,
  gaps: [
    { unknown: [...DETAILS, "service_tier", "ttft_ms"] },
    // It reads only the older `max_tokens`.
    { apis: ["chat"], unknown: ["max_output_tokens"] },
    // The span of a call that throws is never ended.
    { streamed: false, kinds: [...FAILURES, "aborted"], lost: true },
    { apis: ["chat"], streamed: true, kinds: FAILURES, lost: true },
    { apis: ["chat"], streamed: true, unknown: COUNTS },
    { apis: ["chat"], streamed: true, kinds: ["refused", "aborted"], says: { stop_reason: "stop" } },
    { apis: ["responses"], unknown: ["tool_calls", "tools_offered"] },
    {
      apis: ["responses"],
      streamed: false,
      kinds: ["blank", "tools", "refused"],
      unknown: ["text_length"],
      says: { stop_reason: "stop" },
    },
    // The span ends as the stream begins.
    { apis: ["responses"], streamed: true, unknown: ["id", "model", "stop_reason", ...COUNTS, ...CONTENT] },
  ],
} satisfies Sender;
