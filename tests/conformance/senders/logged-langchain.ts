import { APIS } from "../calls";
import { logged } from "../channels/logged";
import { callLangChain } from "../clients/langchain";
import type { Sender } from "../sender";

export default {
  title: "LangChain, logged",
  apis: APIS,
  channel: logged(callLangChain),
  gaps: [
    { apis: ["chat"], streamed: true, kinds: ["refused"], says: { stop_reason: "stop" } },
    { apis: ["chat"], streamed: false, unknown: ["service_tier"] },
    { apis: ["chat", "messages"], unknown: ["tools_offered"] },
    { apis: ["responses"], streamed: false, unknown: ["tools_offered"] },
  ],
} satisfies Sender;
