import type { JsonObject } from "@/lib/records/types";
import type { Format } from "../format";
import { millisecondsBetween, objectOf, textOf } from "../json";
import { readUsage } from "../usage";

/** The payload of Hermes Agent's `post_api_request` hook. */
export const hermes: Format = {
  name: "Hermes Agent",
  signs: ["api_mode"],
  recognises: (hook) =>
    hook.api_mode !== undefined && (hook.usage !== undefined || hook.assistant_content_chars !== undefined),
  read(hook) {
    const usage = objectOf(hook.usage);
    // `prompt_tokens` includes the cache, and `input_tokens` beside it does not.
    const fields = readUsage(usage, { cache: !usage.prompt_tokens });
    fields.id = hook.api_request_id;
    fields.ts = hook.started_at;
    fields.duration_ms = millisecondsBetween(hook.started_at, hook.ended_at);
    fields.request_id = hook.turn_id;
    fields.route = hook.platform;
    fields.model = textOf(hook.response_model);
    fields.text_length = hook.assistant_content_chars;
    fields.tool_calls = hook.assistant_tool_call_count;
    fields.context_window = hook.context_length;
    return { fields };
  },
};

const CALL_LINE =
  /^(?:(\d{4}-\d\d-\d\d [\d:,]+) .{0,200}?)?API call #\d+: model=(\S+) provider=(\S*) in=(\S+) out=(\S+) total=\S+ latency=([\d.]+)s(?: cache=(\d+))?/;

/** Its text log has a line for each call too, though with no stop reason. */
export function hermesLogLine(text: string): JsonObject | undefined {
  const [, ts, model, provider, input, output, seconds, cached] = CALL_LINE.exec(text) ?? [];
  if (model === undefined) return undefined;
  return {
    type: "turn",
    ts,
    model,
    provider,
    input_tokens: input === "?" ? undefined : input,
    output_tokens: output === "?" ? undefined : output,
    cache_read_tokens: cached,
    duration_ms: Number(seconds) * 1000,
  };
}
