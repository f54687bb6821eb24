import { APIS } from "../calls";
import { wrapped } from "../channels/wrapped";
import { makeAiSdkClient } from "../clients/ai-sdk";
import type { Sender } from "../sender";

export default {
  title: "`ai` 7 with Turnlog's client",
  apis: APIS,
  channel: wrapped(makeAiSdkClient(7)),
  gaps: [],
} satisfies Sender;
