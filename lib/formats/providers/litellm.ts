import type { Draft } from "@/lib/records/fields";
import type { JsonObject } from "@/lib/records/types";
import { fillFrom } from "@/lib/records/unchecked";
import { type Format, skip } from "../format";
import { millisecondsBetween, objectOf, textOf } from "../json";
import { readResponse } from "../response";
import { readUsage } from "../usage";
import { readRequest } from "./request";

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

function addFailure(fields: Draft, payload: JsonObject): void {
  const { error_class, error_code } = objectOf(payload.error_information);
  fields.error = { message: textOf(payload.error_str) ?? textOf(error_class), name: error_class };
  // LiteLLM gives its own time-outs a 408, though the upstream turned nothing down.
  if (error_class !== "Timeout") fields.http_status = error_code;
}

/** An unstreamed call is logged as if its first token came at its end. */
function timeToFirstToken({ stream, startTime, completionStartTime, endTime }: JsonObject): number | undefined {
  const streamed = stream === true || Boolean(millisecondsBetween(completionStartTime, endTime));
  return streamed ? millisecondsBetween(startTime, completionStartTime) : undefined;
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
    const { fields = {}, sideCalls } = readResponse(response) ?? {};
    // A call that failed or gave no usage is logged with zeros, which say nothing about its size.
    if (fields.input_tokens === undefined && (payload.prompt_tokens || payload.completion_tokens)) {
      const { prompt_tokens, completion_tokens, total_tokens } = payload;
      fillFrom(
        fields,
        readUsage({ prompt_tokens, completion_tokens, total_tokens, ...objectOf(metadata.usage_object) }),
      );
    }
    fields.input_tokens ??= null;
    fields.output_tokens ??= null;
    if (fields.text_length === "redacted-by-litellm".length && isRedacted(response)) fields.text_length = undefined;
    if (NO_REPLY.test(callType)) fields.purpose = "embedding";
    if (failed) addFailure(fields, payload);
    else fields.ttft_ms = timeToFirstToken(payload);
    fields.service_tier ??= objectOf(metadata.usage_object).service_tier ?? parameters.service_tier;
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
    fillFrom(fields, readRequest(parameters));
    fields.tags = {
      key: metadata.user_api_key_alias,
      team: metadata.user_api_key_team_alias,
      ...tagsOf(payload.request_tags),
    };
    // LiteLLM's cost stands for all that the call did.
    return { fields, sideCalls: fields.cost_usd === undefined ? sideCalls : undefined };
  },
};
