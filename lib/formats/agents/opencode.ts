import { isJsonObject, type JsonObject } from "@/lib/records/types";
import { lengthOf, ofType } from "../content";
import { type Format, skip } from "../format";
import { millisecondsBetween, objectOf, plus, textOf } from "../json";
import { usageFields } from "../usage";

/** These "errors" are ways for a reply to end. */
const REASONS = new Map<unknown, string>([
  ["MessageOutputLengthError", "length"],
  ["MessageAbortedError", "aborted"],
  ["ContentFilterError", "content_filter"],
]);

/** A message comes alone, beside its parts, or inside a `message.updated` event. */
function messageOf(line: JsonObject): JsonObject {
  return objectOf(line.info ?? objectOf(line.properties).info ?? line);
}

export const openCode: Format = {
  name: "OpenCode",
  recognises(line) {
    const message = messageOf(line);
    return (
      isJsonObject(objectOf(message.tokens).cache) && (isJsonObject(message.time) || message.type === "step-finish")
    );
  },
  read(line) {
    const message = messageOf(line);
    const time = objectOf(message.time);
    if (message.type === "step-finish") return skip("a step, whose tokens its message repeats");
    if (time.completed === undefined && !message.error) return skip("the message is not finished yet");

    const tokens = objectOf(message.tokens);
    const cache = objectOf(tokens.cache);
    const model = objectOf(message.model);
    const error = objectOf(message.error);
    const counts = {
      input: tokens.input,
      output: plus(tokens.output, tokens.reasoning),
      cacheRead: cache.read,
      cacheWrite: cache.write,
      reasoning: tokens.reasoning,
    };
    // A message starts out with zeros, and keeps them if no usage ever comes.
    const fields =
      tokens.input || tokens.output || cache.read || cache.write ? usageFields(counts, { cache: true }) : {};
    fields.id = message.id;
    fields.ts = time.created;
    fields.duration_ms = millisecondsBetween(time.created, time.completed);
    fields.session = message.sessionID;
    fields.model = message.modelID ?? model.modelID ?? model.id;
    fields.provider = message.providerID ?? model.providerID;
    fields.route = textOf(message.agent ?? message.mode);
    fields.request_id = textOf(message.parentID);
    fields.purpose = message.summary === true ? "compaction" : undefined;
    fields.stop_reason = REASONS.get(error.name) ?? message.finish;
    fields.error = REASONS.has(error.name) ? null : (textOf(objectOf(error.data).message) ?? textOf(error.name));
    // It writes 0 for a model that it has no price for.
    fields.cost_usd = message.cost || undefined;
    const parts = line.parts ?? message.content;
    if (Array.isArray(parts)) {
      fields.text_length = lengthOf(ofType(parts, "text"));
      fields.tool_calls = ofType(parts, "tool").length;
    }
    return { fields };
  },
};
