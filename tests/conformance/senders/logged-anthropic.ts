import { logged } from "../channels/logged";
import { collectAnthropic } from "../clients/anthropic";
import type { Sender } from "../sender";

export default {
  title: "`@anthropic-ai/sdk`, logged",
  apis: ["messages"],
  channel: logged(collectAnthropic),
  gaps: [{ unknown: ["provider", "tools_offered"] }],
} satisfies Sender;
