import type { Draft } from "@/lib/records/fields";
import type { JsonObject } from "@/lib/records/types";
import { contentLength, ofType } from "../content";
import type { Format } from "../format";
import { objectOf, objectsOf } from "../json";
import { statedCost, usageFields } from "../usage";

function usageOf(usage: JsonObject): Draft {
  return usageFields(
    {
      input: usage.input_tokens,
      output: usage.output_tokens,
      cacheRead: usage.cache_read_input_tokens,
      cacheWrite: usage.cache_creation_input_tokens,
      reasoning: objectOf(usage.output_tokens_details).thinking_tokens,
    },
    { cache: true },
  );
}

/** Compactions and an advisor's answers are billed, but are not in the message's own usage. */
function sideCallsOf(usage: JsonObject): Draft[] {
  return objectsOf(usage.iterations)
    .filter((step) => typeof step.type === "string" && step.type !== "message")
    .map((step) => ({ ...usageOf(step), model: step.model, purpose: step.type }));
}

export const anthropic: Format = {
  name: "Anthropic",
  recognises: (body) =>
    (body.type === "message" && "stop_reason" in body) || objectOf(body.usage).output_tokens !== undefined,
  read(body) {
    const usage = objectOf(body.usage);
    const fields = usageOf(usage);
    fields.id = body.id;
    fields.model = body.model;
    fields.stop_reason = body.stop_reason;
    fields.cost_usd = statedCost(usage);
    fields.text_length = contentLength(body.content);
    if (Array.isArray(body.content)) {
      fields.tool_calls = ofType(body.content, "tool_use", "server_tool_use", "mcp_tool_use").length;
    }
    return { fields, sideCalls: sideCallsOf(usage) };
  },
};
