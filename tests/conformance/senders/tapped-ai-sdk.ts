import { APIS } from "../calls";
import { tapped } from "../channels/tapped";
import { makeAiSdkClient } from "../clients/ai-sdk";
import type { Sender } from "../sender";

export default {
  title: "`ai` 7 through the tap",
  apis: APIS,
  channel: tapped(makeAiSdkClient(7)),
  gaps: [],
} satisfies Sender;
