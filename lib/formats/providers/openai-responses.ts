import { lengthOf, ofType } from "../content";
import { type Format, skip } from "../format";
import { objectOf, objectsOf, stampOf, textOf } from "../json";
import { statedCost, usageFields } from "../usage";

export const openAiResponses: Format = {
  name: "OpenAI Responses",
  recognises: (body) => body.object === "response" || objectOf(body.usage).input_tokens_details !== undefined,
  read(body) {
    if (body.status === "queued" || body.status === "in_progress") return skip("the response is not finished yet");
    const usage = objectOf(body.usage);
    const input = objectOf(usage.input_tokens_details);
    const fields = usageFields({
      input: usage.input_tokens,
      output: usage.output_tokens,
      total: usage.total_tokens,
      cacheRead: input.cached_tokens,
      cacheWrite: input.cache_write_tokens,
      reasoning: objectOf(usage.output_tokens_details).reasoning_tokens,
    });
    const content = ofType(body.output, "message").flatMap((message) => objectsOf(message.content));
    const reason = textOf(objectOf(body.incomplete_details).reason) ?? textOf(body.status);
    fields.id = body.id;
    fields.ts = stampOf(body.created_at);
    fields.model = body.model;
    fields.stop_reason = ofType(content, "refusal").length > 0 ? "refusal" : reason;
    fields.error = body.error;
    fields.max_output_tokens = body.max_output_tokens;
    fields.cost_usd = statedCost(usage);
    fields.session = textOf(objectOf(body.conversation).id);
    if (Array.isArray(body.tools)) fields.tools_offered = body.tools.length;
    if (Array.isArray(body.output)) {
      fields.text_length = lengthOf(ofType(content, "output_text"));
      fields.tool_calls = objectsOf(body.output).filter((item) => textOf(item.type)?.endsWith("_call")).length;
    }
    return { fields };
  },
};
