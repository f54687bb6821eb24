import { logged } from "../channels/logged";
import { collectOpenAi } from "../clients/openai";
import type { Sender } from "../sender";

export default {
  title: "`openai`, logged",
  apis: ["chat", "responses"],
  channel: logged(collectOpenAi),
  gaps: [{ unknown: ["provider"] }, { apis: ["chat"], unknown: ["tools_offered"] }],
} satisfies Sender;
