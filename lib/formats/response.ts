import type { JsonObject } from "@/lib/records/types";
import type { Format, Reading } from "./format";
import { aiSdk } from "./providers/ai-sdk";
import { anthropic } from "./providers/anthropic";
import { bedrockConverse, bedrockInvoke } from "./providers/bedrock";
import { cohere } from "./providers/cohere";
import { gemini } from "./providers/gemini";
import { langChain } from "./providers/langchain";
import { ollama } from "./providers/ollama";
import { openAiChat } from "./providers/openai-chat";
import { openAiResponses } from "./providers/openai-responses";

/** Several of these share field names with other meanings, so the order matters: the most distinctive come first. */
export const RESPONSES: readonly Format[] = [
  gemini,
  langChain,
  bedrockConverse,
  bedrockInvoke,
  aiSdk,
  ollama,
  cohere,
  openAiChat,
  openAiResponses,
  anthropic,
];

/** Reads any provider's response body, telling whose it is by its shape, since gateways reshape every model's. */
export function readResponse(body: JsonObject): Reading | undefined {
  return RESPONSES.find((format) => format.recognises(body))?.read(body);
}
