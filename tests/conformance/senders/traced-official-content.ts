import { traced } from "../channels/traced";
import { load } from "../clients/client";
import { callOpenAi } from "../clients/openai";
import { CONTENT, COUNTS, DETAILS, FAILURES } from "../gaps";
import { GEN_AI_REASONS } from "../reasons";
import type { Sender } from "../sender";

export default {
  title: "`@opentelemetry/instrumentation-openai` with content",
  apis: ["chat", "responses"],
  channel: traced(callOpenAi, () => [new (load("@opentelemetry/instrumentation-openai").OpenAIInstrumentation)()]),
  env: { OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT: "true" },
  reasons: { responses: GEN_AI_REASONS.responses },
  gaps: [
    { unknown: [...DETAILS, "service_tier", "ttft_ms", "tools_offered"] },
    { streamed: true, kinds: ["aborted"], unknown: ["stop_reason"] },
    { apis: ["chat"], kinds: ["refused"], says: { stop_reason: "stop" } },
    // It never reads a response's status, and ignores the event that ends a cut stream.
    { apis: ["responses"], streamed: false, kinds: ["cut", "starved"], says: { stop_reason: "stop" } },
    { apis: ["responses"], streamed: true, kinds: ["cut", "starved"], unknown: ["stop_reason", ...COUNTS] },
    { apis: ["responses"], streamed: true, kinds: FAILURES, lost: true },
    { apis: ["responses"], streamed: true, kinds: ["aborted"], unknown: CONTENT },
  ],
} satisfies Sender;
