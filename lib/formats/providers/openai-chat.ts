import type { Draft } from "@/lib/records/fields";
import { isJsonObject, type JsonObject } from "@/lib/records/types";
import { contentLength, isCut, truerReason } from "../content";
import { type Format, skip } from "../format";
import { countOf, objectOf, objectsOf, plus, stampOf, textOf } from "../json";
import { countsIn, statedCost, usageFields } from "../usage";
import { FROM_OLLAMA } from "./assumed";
import { addExtraUsage } from "./hosted-tools";

/** Ollama numbers its answers from 0 to 999 at random, which tells no two calls apart. */
const NO_REAL_ID = /^(?:chat)?cmpl-\d{1,3}$/;
const MINIMAX_OUTPUT_REJECTED = 1027;

/** These search before each reply, and the usage does not show it. */
const SEARCH_MODEL = /^gpt-[\w.-]+-search-(?:preview|api)/;

function readChatUsage(usage: JsonObject, isEmbedding: boolean): Draft {
  const counts = countsIn(usage);
  // An embedding has no output, so some APIs give only the total.
  if (isEmbedding) counts.input ??= counts.total;
  // OpenRouter counts the tokens that it puts in Gemini's cache as read from it too.
  const cached = Number(countOf(counts.cacheRead));
  const input = Number(countOf(counts.input));
  if (cached === countOf(counts.cacheWrite) && cached <= input && 2 * cached > input) counts.cacheWrite = undefined;
  return usageFields(counts);
}

/** llama.cpp, Groq and Cerebras time the wait and the reading of the prompt, after which the first token comes. */
function timeToFirstToken(body: JsonObject, usage: JsonObject): number | undefined {
  const { prompt_time, queue_time } = objectOf(body.time_info ?? usage);
  const times = [
    usage.time_to_first_token_ms,
    objectOf(body.timings).prompt_ms,
    1000 * Number(plus(prompt_time, queue_time)),
  ];
  return times.find((time): time is number => typeof time === "number" && time > 0);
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
      (body.object === "list" && objectOf(body.usage).total_tokens !== undefined) ||
      objectOf(body.base_resp).status_code !== undefined
    );
  },
  read(body) {
    const choices = objectsOf(body.choices);
    // The usage covers all choices, so they are one turn, which is cut if any of them is.
    const choice = choices.find((each) => isCut(reasonOf(each))) ?? choices[0] ?? {};
    const usage = objectOf(body.usage ?? objectOf(body.x_groq).usage);
    const id = textOf(body.id);
    const fields = readChatUsage(usage, body.object === "list");
    fields.id = id !== undefined && NO_REAL_ID.test(id) ? null : id;
    fields.ts = stampOf(body.created);
    fields.model = body.model;
    fields.provider = textOf(body.provider);
    fields.service_tier = body.service_tier ?? usage.service_tier;
    fields.ttft_ms = timeToFirstToken(body, usage);
    fields.stop_reason = reasonOf(choice);
    fields.error = choice.error ?? body.error;
    fields.cost_usd = statedCost(usage) ?? countOf(objectOf(body.cost).usd);
    if (body.object === "list") fields.purpose = "embedding";
    addReply(fields, choice);
    addMiniMaxStatus(fields, body);
    addExtraUsage(fields, {
      web_searches: SEARCH_MODEL.test(textOf(body.model) ?? "") && fields.output_tokens ? 1 : 0,
      hosted_tool_calls: objectsOf(objectOf(choice.message).executed_tools).length,
    });
    const reading = { fields, ...(body.system_fingerprint === "fp_ollama" && FROM_OLLAMA) };

    const isChunk = body.object === "chat.completion.chunk" || ("delta" in choice && !choice.message);
    if (!isChunk) return reading;
    if ((fields.stop_reason ?? fields.output_tokens ?? fields.error ?? null) === null) {
      return skip("a chunk from the middle of a stream");
    }
    // The stop reason and the usage come in separate chunks.
    return { ...reading, piece: {} };
  },
};
