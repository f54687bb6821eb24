import type { Format } from "../format";
import { anthropicBatch, openAiBatch } from "./batch";
import { bedrockLog } from "./bedrock-log";
import { liteLlm } from "./litellm";
import { ollamaLog } from "./ollama-log";

/** The lines that providers and gateways write about a call, in the order in which they are tried. */
export const PROVIDER_LOGS: readonly Format[] = [liteLlm, anthropicBatch, openAiBatch, bedrockLog, ollamaLog];
