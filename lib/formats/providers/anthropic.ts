import type { Draft } from "@/lib/records/fields";
import { contentLength, ofType } from "../content";
import type { Format } from "../format";
import { objectOf } from "../json";
import { statedCost } from "../usage";
import { readAnthropicUsage } from "./anthropic-usage";
import { addHostedTools } from "./hosted-tools";

/** Searches are counted in the usage, which leaves out those that failed. Code runs free beside a search or a fetch. */
export function addServerTools(fields: Draft, names: readonly unknown[]): void {
  if (!names.includes("web_search") && !names.includes("web_fetch")) addHostedTools(fields, names);
}

export const anthropic: Format = {
  name: "Anthropic",
  recognises: (body) =>
    (body.type === "message" && "stop_reason" in body) || objectOf(body.usage).output_tokens !== undefined,
  read(body) {
    const usage = objectOf(body.usage);
    const { fields, sideCalls } = readAnthropicUsage(usage, body.content);
    fields.id = body.id;
    fields.model = body.model;
    fields.stop_reason = body.stop_reason;
    fields.cost_usd = statedCost(usage);
    fields.text_length = contentLength(body.content);
    if (Array.isArray(body.content)) fields.tool_calls = ofType(body.content, "tool_use").length;
    addServerTools(
      fields,
      ofType(body.content, "server_tool_use").map((block) => block.name),
    );
    return { fields, sideCalls };
  },
};
