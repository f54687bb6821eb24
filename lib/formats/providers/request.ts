import type { Draft } from "@/lib/records/fields";
import type { JsonObject } from "@/lib/records/types";
import { toNumber } from "@/lib/records/unchecked";
import { objectOf } from "../json";
import { either } from "./gemini-usage";

/** Reads the cap and the tools from a request to any provider. */
export function readRequest(request: JsonObject): Draft {
  const converse = objectOf(request.inferenceConfig);
  const cap = toNumber(
    request.max_completion_tokens ??
      request.max_tokens ??
      request.max_output_tokens ??
      converse.maxTokens ??
      converse.max_new_tokens ??
      request.max_gen_len ??
      request.max_tokens_to_sample ??
      either(objectOf(either(request, "generationConfig")), "maxOutputTokens") ??
      objectOf(request.textGenerationConfig).maxTokenCount,
  );
  const tools = listTools(request);
  return {
    max_output_tokens: Number.isInteger(cap) ? cap : undefined,
    tools_offered: Array.isArray(tools)
      ? tools.flatMap((tool) => either(objectOf(tool), "functionDeclarations") ?? [tool]).length
      : undefined,
  };
}

export function listTools(request: JsonObject): unknown {
  return request.tools ?? request.functions ?? objectOf(request.toolConfig).tools;
}
