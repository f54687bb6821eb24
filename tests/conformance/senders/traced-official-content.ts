import { traced } from "../channels/traced";
import { load } from "../clients/client";
import { makeOpenAiClient } from "../clients/openai";
import { CACHE_WRITES, CONTENT } from "../gaps";
import { GEN_AI_REASONS } from "../reasons";
import type { Sender } from "../sender";

export default {
  title: "`@opentelemetry/instrumentation-openai` with content",
  apis: ["chat", "responses"],
  // It passes over version 7, and does not find version 6 under an alias by itself.
  channel: traced(makeOpenAiClient("openai-v6"), () => {
    const instrumentation = new (load("@opentelemetry/instrumentation-openai").OpenAIInstrumentation)();
    for (const { patch } of instrumentation.getModuleDefinitions()) patch(load("openai-v6"));
    return [instrumentation];
  }),
  env: { OTEL_INSTRUMENTATION_GENAI_CAPTURE_CONTENT: "span_only" },
  reasons: GEN_AI_REASONS,
  gaps: [
    { unknown: [...CACHE_WRITES, "service_tier", "tools_offered"] },
    // A count of 0 is left out.
    { kinds: ["whole", "cut", "starved", "blank", "tools", "tier", "refused"], unknown: ["cache_read_tokens"] },
    { kinds: ["tools", "cached", "tier", "refused"], unknown: ["reasoning_tokens"] },
    // It gives an error's code, or else its class, and never the message.
    { kinds: ["overflow"], unknown: ["rejected_tokens"], says: { error: "context_length_exceeded" } },
    { kinds: ["limited"], says: { error: "rate_limit_exceeded" } },
    { kinds: ["failed"], says: { error: "InternalServerError" } },
    { streamed: true, kinds: ["aborted"], unknown: ["stop_reason"] },
    { apis: ["responses"], streamed: true, kinds: ["aborted"], unknown: CONTENT },
  ],
} satisfies Sender;
