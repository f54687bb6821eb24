import { stopKindOf } from "@/lib/records/stop-reasons";
import { isJsonObject, type JsonObject } from "@/lib/records/types";
import { isCut, lengthOf } from "../content";
import { type Format, skip } from "../format";
import { objectOf, objectsOf, stampOf, textOf } from "../json";
import { addGrounding, either, readGeminiUsage } from "./gemini-usage";

/** Vertex can send the reason by its number. Past these, its numbering and the Gemini API's differ. */
const NUMBERED_REASONS = ["FINISH_REASON_UNSPECIFIED", "STOP", "MAX_TOKENS", "SAFETY", "RECITATION", "OTHER"];

function reasonOf(candidate: JsonObject): string | undefined {
  const reason = either(candidate, "finishReason");
  return typeof reason === "number" ? (NUMBERED_REASONS[reason] ?? String(reason)) : textOf(reason);
}

/** A blocked prompt was filtered, whatever the reason is called. */
function blockOf(body: JsonObject): string | undefined {
  const reason = either(objectOf(either(body, "promptFeedback")), "blockReason");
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

    const fields = readGeminiUsage(objectOf(either(body, "usageMetadata")));
    fields.id = either(body, "responseId");
    fields.ts = stampOf(either(body, "createTime"));
    fields.model = either(body, "modelVersion");
    fields.stop_reason = reason;
    addGrounding(fields, either(candidate ?? {}, "groundingMetadata"), fields.model);
    if (body.embeddings || body.embedding) fields.purpose = "embedding";
    if (candidate) {
      const parts = objectsOf(objectOf(candidate.content).parts);
      const length = lengthOf(parts.filter((part) => part.thought !== true));
      const hasMedia = parts.some((part) => either(part, "inlineData"));
      fields.text_length = length === 0 && hasMedia ? undefined : length;
      fields.tool_calls = parts.filter((part) => either(part, "functionCall")).length;
    }
    return { fields, whyNoModel: 'this response names no model: send it as {"model": "…", "response": {…}}' };
  },
};
