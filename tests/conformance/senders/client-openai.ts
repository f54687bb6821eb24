import { wrapped } from "../channels/wrapped";
import { callOpenAi } from "../clients/openai";
import type { Sender } from "../sender";

export default {
  title: "`openai` with Turnlog's client",
  apis: ["chat", "responses"],
  channel: wrapped(callOpenAi),
  gaps: [],
} satisfies Sender;
