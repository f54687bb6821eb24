import { FAILURES } from "../gaps";
import type { Sender } from "../sender";
import alone from "./traced-openllmetry-anthropic";

// Unless it is told not to, Anthropic's package adds a span of its own inside this one.
export default {
  title: "The same around the SDK's own spans, its default",
  apis: alone.apis,
  channel: alone.channel,
  gaps: [
    { unknown: ["tools_offered"] },
    { streamed: true, kinds: FAILURES, unknown: ["error", "rejected_tokens"] },
    { streamed: true, kinds: ["aborted"], unknown: ["stop_reason"] },
    { streamed: true, kinds: ["refused"], unknown: ["ttft_ms"] },
  ],
} satisfies Sender;
