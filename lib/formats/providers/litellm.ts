import type { JsonObject } from "@/lib/records/types";
import { type Format, skip } from "../format";
import { millisecondsBetween, objectOf, textOf } from "../json";
import { readResponse } from "../response";
import { chatUsage } from "./openai-chat";

const MODEL_CALL = /completion|responses|messages|generate_content|embedding|rerank|pass_?through/;
const NO_REPLY = /embedding|rerank/;

/** With message logging off the reply is a placeholder, whose length means nothing. */
function isRedacted(response: JsonObject): boolean {
  return JSON.stringify(response.choices ?? response.output ?? "").includes("redacted-by-litellm");
}

/** Request tags are plain strings. Those written as `name:value` become tags. */
function tagsOf(tags: unknown): JsonObject {
  const pairs = (Array.isArray(tags) ? tags : []).map((tag) => /^([\w.-]+):\s*(.+)$/.exec(textOf(tag) ?? ""));
  return Object.fromEntries(pairs.flatMap((pair) => (pair && pair[1] !== "User-Agent" ? [[pair[1], pair[2]]] : [])));
}

/** The payload of LiteLLM's `generic_api` callback. */
export const liteLlm: Format = {
  name: "LiteLLM",
  signs: ["call_type"],
  recognises: (payload) => typeof payload.call_type === "string" && payload.startTime !== undefined,
  read(payload) {
    const callType = String(payload.call_type);
    const failed = payload.status === "failure";
    if (payload.cache_hit === true) return skip("LiteLLM answered from its cache, without calling the model");
    if (callType !== "" && !MODEL_CALL.test(callType)) return skip("not a call to a language model");

    const response = objectOf(payload.response);
    const metadata = objectOf(payload.metadata);
    const parameters = objectOf(payload.model_parameters);
    const fields = readResponse(response)?.fields ?? {};
    // A call that failed or gave no usage is logged with zeros, which say nothing about its size.
    if (fields.input_tokens === undefined && (payload.prompt_tokens || payload.completion_tokens)) {
      Object.assign(fields, chatUsage({ ...payload, ...objectOf(metadata.usage_object) }));
    }
    fields.input_tokens ??= null;
    fields.output_tokens ??= null;
    if (fields.text_length === "redacted-by-litellm".length && isRedacted(response)) fields.text_length = undefined;
    if (NO_REPLY.test(callType)) fields.purpose = "embedding";
    if (failed)
      fields.error = textOf(payload.error_str) ?? textOf(objectOf(payload.error_information).error_class) ?? "error";
    // LiteLLM writes 0 for a model that it has no price for.
    if (payload.response_cost && !payload.response_cost_failure_debug_info) fields.cost_usd = payload.response_cost;
    fields.id = payload.id;
    fields.ts = payload.startTime;
    fields.duration_ms = millisecondsBetween(payload.startTime, payload.endTime);
    fields.model = textOf(payload.model) ?? fields.model;
    fields.provider = textOf(payload.custom_llm_provider);
    fields.route = textOf(payload.model_group);
    fields.request_id = textOf(payload.trace_id);
    fields.user = textOf(payload.end_user) ?? textOf(metadata.user_api_key_user_id);
    fields.max_output_tokens ??=
      parameters.max_completion_tokens ?? parameters.max_tokens ?? parameters.max_output_tokens;
    fields.tools_offered ??= Array.isArray(parameters.tools) ? parameters.tools.length : undefined;
    fields.tags = {
      key: metadata.user_api_key_alias,
      team: metadata.user_api_key_team_alias,
      ...tagsOf(payload.request_tags),
    };
    return { fields };
  },
};
