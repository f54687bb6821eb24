import { APIS } from "../calls";
import { wrapped } from "../channels/wrapped";
import { callLangChain } from "../clients/langchain";
import type { Sender } from "../sender";

export default {
  title: "LangChain with Turnlog's client",
  apis: APIS,
  channel: wrapped(callLangChain),
  gaps: [],
} satisfies Sender;
