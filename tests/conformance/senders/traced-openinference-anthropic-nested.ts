import type { Sender } from "../sender";
import alone from "./traced-openinference-anthropic";

// Unless it is told not to, Anthropic's package adds a span of its own inside this one.
export default {
  title: "The same around the SDK's own spans, its default",
  apis: alone.apis,
  channel: alone.channel,
  gaps: [
    { streamed: true, kinds: ["aborted"], unknown: ["stop_reason"] },
    { streamed: true, kinds: ["refused"], unknown: ["ttft_ms"] },
  ],
} satisfies Sender;
