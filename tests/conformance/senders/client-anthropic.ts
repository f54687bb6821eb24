import { wrapped } from "../channels/wrapped";
import { callAnthropic } from "../clients/anthropic";
import type { Sender } from "../sender";

export default {
  title: "`@anthropic-ai/sdk` with Turnlog's client",
  apis: ["messages"],
  channel: wrapped(callAnthropic),
  gaps: [],
} satisfies Sender;
