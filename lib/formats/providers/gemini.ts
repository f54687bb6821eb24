import { stopKindOf } from "@/lib/records/stop-reasons";
import { isJsonObject, type JsonObject } from "@/lib/records/types";
import { isCut, lengthOf } from "../content";
import { type Format, skip } from "../format";
import { objectOf, objectsOf, plus, stampOf, textOf } from "../json";
import { usageFields } from "../usage";

/** Vertex can send the reason by its number. Past these, its numbering and the Gemini API's differ. */
const NUMBERED_REASONS = ["FINISH_REASON_UNSPECIFIED", "STOP", "MAX_TOKENS", "SAFETY", "RECITATION", "OTHER"];

/** The REST API and the JavaScript SDK write camel case; the Python SDK dumps snake case. */
function either(object: JsonObject, camel: string, snake: string): unknown {
  return object[camel] ?? object[snake] ?? undefined;
}

function reasonOf(candidate: JsonObject): string | undefined {
  const reason = either(candidate, "finishReason", "finish_reason");
  return typeof reason === "number" ? (NUMBERED_REASONS[reason] ?? String(reason)) : textOf(reason);
}

/** A blocked prompt was filtered, whatever the reason is called. */
function blockOf(body: JsonObject): string | undefined {
  const reason = either(objectOf(either(body, "promptFeedback", "prompt_feedback")), "blockReason", "block_reason");
  if (reason === undefined) return undefined;
  return typeof reason === "string" && stopKindOf(reason) === "filter" ? reason : "content_filter";
}

export const gemini: Format = {
  name: "Gemini",
  recognises: (body) =>
    isJsonObject(body.usageMetadata ?? body.promptFeedback) ||
    (Array.isArray(body.candidates) && reasonOf(objectOf(body.candidates[0])) !== undefined) ||
    objectOf(body.usage_metadata).prompt_token_count !== undefined,
  read(body) {
    const candidates = objectsOf(body.candidates);
    const candidate = candidates.find((each) => isCut(reasonOf(each))) ?? candidates[0];
    const reason = blockOf(body) ?? (candidate && reasonOf(candidate));
    if (candidate && reason === undefined) return skip("a chunk from the middle of a stream");

    const usage = objectOf(either(body, "usageMetadata", "usage_metadata"));
    const prompt = either(usage, "promptTokenCount", "prompt_token_count");
    const thoughts = either(usage, "thoughtsTokenCount", "thoughts_token_count");
    // A count of zero is left out.
    const visible = either(usage, "candidatesTokenCount", "candidates_token_count") ?? (prompt && 0);
    const fields = usageFields({
      input: plus(prompt, either(usage, "toolUsePromptTokenCount", "tool_use_prompt_token_count")),
      output: plus(visible, thoughts),
      cacheRead: either(usage, "cachedContentTokenCount", "cached_content_token_count"),
      reasoning: thoughts,
    });
    fields.id = either(body, "responseId", "response_id");
    fields.ts = stampOf(either(body, "createTime", "create_time"));
    fields.model = either(body, "modelVersion", "model_version");
    fields.stop_reason = reason;
    if (body.embeddings || body.embedding) fields.purpose = "embedding";
    if (candidate) {
      const parts = objectsOf(objectOf(candidate.content).parts);
      const length = lengthOf(parts.filter((part) => part.thought !== true));
      const hasMedia = parts.some((part) => either(part, "inlineData", "inline_data"));
      fields.text_length = length === 0 && hasMedia ? undefined : length;
      fields.tool_calls = parts.filter((part) => either(part, "functionCall", "function_call")).length;
    }
    return { fields, whyNoModel: 'this response names no model: send it as {"model": "…", "response": {…}}' };
  },
};
