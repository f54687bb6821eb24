import { tapped } from "../channels/tapped";
import { callAnthropic } from "../clients/anthropic";
import type { Sender } from "../sender";

export default {
  title: "`@anthropic-ai/sdk` through the tap",
  apis: ["messages"],
  channel: tapped(callAnthropic),
  gaps: [],
} satisfies Sender;
