import { isJsonObject } from "@/lib/records/types";
import { contentLength } from "../content";
import type { Format } from "../format";
import { objectOf, objectsOf } from "../json";
import { readUsage } from "../usage";

/** Chat, version 2, and version 1 with its `meta` and top-level text. */
export const cohere: Format = {
  name: "Cohere",
  signs: ["generation_id"],
  recognises(body) {
    const usage = objectOf(body.usage ?? body.meta);
    return (
      body.finish_reason !== undefined && (isJsonObject(usage.billed_units ?? usage.tokens) || !!body.generation_id)
    );
  },
  read(body) {
    const usage = objectOf(body.usage ?? body.meta);
    // `tokens` is what filled the window. The billed units leave out Cohere's own preamble.
    const fields = readUsage(usage.tokens ? { ...usage, ...objectOf(usage.tokens) } : usage.billed_units);
    const message = isJsonObject(body.message) ? body.message : undefined;
    fields.id = body.id ?? body.generation_id;
    fields.model = body.model;
    fields.stop_reason = body.finish_reason;
    fields.text_length = contentLength(message ? (message.content ?? "") : body.text);
    fields.tool_calls = objectsOf((message ?? body).tool_calls).length;
    return { fields, whyNoModel: 'a Cohere response names no model: send it as {"model": "…", "response": {…}}' };
  },
};
