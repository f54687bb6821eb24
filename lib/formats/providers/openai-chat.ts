import type { Draft } from "@/lib/records/fields";
import { isJsonObject, type JsonObject } from "@/lib/records/types";
import { contentLength, isCut, truerReason } from "../content";
import { type Format, skip } from "../format";
import { countOf, objectOf, objectsOf, stampOf, textOf } from "../json";
import { statedCost, usageFields } from "../usage";

/** Ollama numbers its answers from 0 to 999 at random, which tells no two calls apart. */
const NO_REAL_ID = /^(?:chat)?cmpl-\d{1,3}$/;
const MINIMAX_OUTPUT_REJECTED = 1027;

export function chatUsage(usage: JsonObject): Draft {
  const input = objectOf(usage.prompt_tokens_details ?? usage.prompt_token_details);
  const output = objectOf(usage.completion_tokens_details ?? usage.completion_token_details);
  return usageFields({
    input: usage.prompt_tokens,
    output: usage.completion_tokens,
    total: usage.total_tokens,
    input_audio_tokens: input.audio_tokens,
    cacheRead:
      input.cached_tokens ??
      usage.prompt_cache_hit_tokens ??
      usage.num_cached_tokens ??
      usage.cached_tokens ??
      usage.cache_read_input_tokens,
    cacheWrite: input.cache_write_tokens ?? usage.cache_creation_input_tokens,
    reasoning: output.reasoning_tokens ?? usage.reasoning_tokens,
  });
}

/** vLLM's `stop_reason` on a choice is the token that matched, so it is never read. */
function reasonOf(choice: JsonObject): string | undefined {
  const upstream = choice.native_finish_reason ?? objectOf(choice.provider_specific_fields).native_finish_reason;
  const reason = truerReason(textOf(choice.finish_reason), textOf(upstream));
  return textOf(objectOf(choice.message).refusal) && reason !== "content_filter" ? "refusal" : reason;
}

function addReply(fields: Draft, { message, text }: JsonObject): void {
  if (!isJsonObject(message)) {
    fields.text_length = contentLength(text);
    return;
  }
  fields.tool_calls = objectsOf(message.tool_calls).length || (textOf(objectOf(message.function_call).name) ? 1 : 0);
  const length = contentLength(message.content || objectOf(message.audio).transcript || "");
  // A picture is not a blank reply.
  fields.text_length = length === 0 && objectsOf(message.images).length > 0 ? undefined : length;
}

function addMiniMaxStatus(fields: Draft, body: JsonObject): void {
  const { status_code: code, status_msg: message } = objectOf(body.base_resp);
  if (body.input_sensitive === true || body.output_sensitive === true || code === MINIMAX_OUTPUT_REJECTED) {
    fields.stop_reason = "sensitive";
  } else if (typeof code === "number" && code !== 0) fields.error = `${textOf(message) ?? "error"} (${code})`;
}

/** OpenAI's Chat and Completions, and the many APIs in their shape. */
export const openAiChat: Format = {
  name: "OpenAI Chat",
  recognises(body) {
    const choice = objectOf(Array.isArray(body.choices) ? body.choices[0] : undefined);
    return (
      "finish_reason" in choice ||
      "delta" in choice ||
      (typeof choice.text === "string" && body.model !== undefined) ||
      isJsonObject(choice.message) ||
      objectOf(body.usage).prompt_tokens !== undefined ||
      objectOf(body.base_resp).status_code !== undefined
    );
  },
  read(body) {
    const choices = objectsOf(body.choices);
    // The usage covers all choices, so they are one turn, which is cut if any of them is.
    const choice = choices.find((each) => isCut(reasonOf(each))) ?? choices[0] ?? {};
    const usage = objectOf(body.usage);
    const id = textOf(body.id);
    const fields = chatUsage(usage);
    fields.id = id !== undefined && NO_REAL_ID.test(id) ? null : id;
    fields.ts = stampOf(body.created);
    fields.model = body.model;
    fields.provider = textOf(body.provider);
    fields.stop_reason = reasonOf(choice);
    fields.error = choice.error ?? body.error;
    fields.cost_usd = statedCost(usage) ?? countOf(objectOf(body.cost).usd);
    if (body.object === "list") fields.purpose = "embedding";
    addReply(fields, choice);
    addMiniMaxStatus(fields, body);

    const isChunk = body.object === "chat.completion.chunk" || ("delta" in choice && !choice.message);
    if (!isChunk) return { fields };
    if ((fields.stop_reason ?? fields.output_tokens ?? fields.error ?? null) === null) {
      return skip("a chunk from the middle of a stream");
    }
    // The stop reason and the usage come in separate chunks.
    return { fields, piece: {} };
  },
};
