import type { Draft } from "@/lib/records/fields";
import type { JsonObject } from "@/lib/records/types";
import { contentLength } from "../content";
import { type Format, skip } from "../format";
import { countOf, objectOf, objectsOf, plus, stampOf, textOf } from "../json";
import { FROM_OLLAMA } from "./assumed";
import { readLooseCounts } from "./loose-counts";

function toMilliseconds(nanoseconds: number | undefined): number | undefined {
  return nanoseconds === undefined ? undefined : nanoseconds / 1e6;
}

/** The counts and times that end a response. */
export function readOllamaFigures(body: JsonObject): Draft {
  const fields = readLooseCounts(body);
  // Counts of zero are left out.
  if (fields.input_tokens !== undefined) fields.output_tokens ??= 0;
  fields.duration_ms = toMilliseconds(countOf(body.total_duration));
  fields.ttft_ms = toMilliseconds(plus(body.prompt_eval_duration, body.load_duration));
  return fields;
}

export const ollama: Format = {
  name: "Ollama",
  signs: ["done", "done_reason", "eval_count"],
  recognises: (body) =>
    body.done_reason !== undefined ||
    body.eval_count !== undefined ||
    (typeof body.done === "boolean" && body.created_at !== undefined && body.model !== undefined),
  read(body) {
    if (body.done === false) return skip("a chunk from the middle of a stream");
    if (body.done_reason === "load" || body.done_reason === "unload") return skip("a model was loaded or unloaded");
    const message = objectOf(body.message);
    const reply = message.content ?? body.response;
    const toolCalls = objectsOf(message.tool_calls).length;
    const fields = readOllamaFigures(body);
    // The last chunk of a stream has the counts, while what was generated went in the chunks before it.
    const endsStream =
      reply === "" && toolCalls === 0 && !textOf(message.thinking ?? body.thinking) && Number(fields.output_tokens) > 1;
    fields.ts = stampOf(body.created_at);
    fields.model = body.model;
    fields.stop_reason = body.done_reason;
    fields.text_length = endsStream ? undefined : contentLength(reply);
    fields.tool_calls = endsStream ? undefined : toolCalls;
    return { fields, ...FROM_OLLAMA };
  },
};
