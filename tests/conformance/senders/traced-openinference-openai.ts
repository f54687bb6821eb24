import { traced } from "../channels/traced";
import { load } from "../clients/client";
import { callOpenAi } from "../clients/openai";
import { CONTENT } from "../gaps";
import type { Sender } from "../sender";

export default {
  title: "OpenInference for OpenAI",
  apis: ["chat", "responses"],
  channel: traced(callOpenAi, () => [
    new (load("@arizeai/openinference-instrumentation-openai").OpenAIInstrumentation)(),
  ]),
  gaps: [
    { unknown: ["ttft_ms"] },
    { apis: ["chat"], streamed: true, unknown: ["id"] },
    { apis: ["chat"], streamed: true, kinds: ["refused"], says: { stop_reason: "stop" } },
    { streamed: true, kinds: ["aborted"], unknown: ["stop_reason"] },
    { apis: ["responses"], streamed: true, kinds: ["aborted"], unknown: ["id", "model", ...CONTENT] },
  ],
} satisfies Sender;
