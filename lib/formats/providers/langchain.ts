import type { JsonObject } from "@/lib/records/types";
import { contentLength } from "../content";
import type { Format } from "../format";
import { objectOf, objectsOf, textOf } from "../json";
import { usageFields } from "../usage";

/** A serialised message keeps its fields under `kwargs`. */
function messageOf(body: JsonObject): JsonObject {
  return body.lc === undefined ? body : objectOf(body.kwargs);
}

export const langChain: Format = {
  name: "LangChain",
  recognises: (body) => objectOf(messageOf(body).usage_metadata).input_tokens !== undefined,
  read(body) {
    const message = messageOf(body);
    const usage = objectOf(message.usage_metadata);
    const input = objectOf(usage.input_token_details);
    const metadata = objectOf(message.response_metadata);
    const fields = usageFields({
      input: usage.input_tokens,
      output: usage.output_tokens,
      total: usage.total_tokens,
      cacheRead: input.cache_read,
      cacheWrite: input.cache_creation,
      reasoning: objectOf(usage.output_token_details).reasoning,
    });
    fields.id = textOf(message.id);
    fields.model = metadata.model_name ?? metadata.model;
    fields.provider = textOf(metadata.model_provider);
    fields.stop_reason =
      metadata.finish_reason ??
      metadata.stop_reason ??
      metadata.stopReason ??
      metadata.finishReason ??
      objectOf(metadata.incomplete_details).reason ??
      metadata.normalized_finish_reason ??
      metadata.status;
    fields.text_length = contentLength(message.content);
    fields.tool_calls = objectsOf(message.tool_calls).length + objectsOf(message.invalid_tool_calls).length;
    return { fields };
  },
};
