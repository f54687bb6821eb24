import { tapped } from "../channels/tapped";
import { callOpenAi } from "../clients/openai";
import type { Sender } from "../sender";

export default {
  title: "`openai` through the tap",
  apis: ["chat", "responses"],
  channel: tapped(callOpenAi),
  gaps: [],
} satisfies Sender;
