import { contentLength } from "../content";
import { type Format, skip } from "../format";
import { countOf, objectOf, objectsOf, stampOf, textOf } from "../json";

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
    // Counts of zero are left out.
    const output = countOf(body.eval_count) ?? (body.prompt_eval_count === undefined ? undefined : 0);
    // The last chunk of a stream has the counts, while what was generated went in the chunks before it.
    const endsStream =
      reply === "" && toolCalls === 0 && !textOf(message.thinking ?? body.thinking) && (output ?? 0) > 1;
    const nanoseconds = countOf(body.total_duration);
    return {
      fields: {
        ts: stampOf(body.created_at),
        model: body.model,
        stop_reason: body.done_reason,
        input_tokens: body.prompt_eval_count,
        output_tokens: output,
        text_length: endsStream ? undefined : contentLength(reply),
        tool_calls: endsStream ? undefined : toolCalls,
        duration_ms: nanoseconds === undefined ? undefined : nanoseconds / 1e6,
      },
    };
  },
};
