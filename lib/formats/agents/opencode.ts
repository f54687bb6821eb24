import { isJsonObject, type JsonObject } from "@/lib/records/types";
import { SECOND } from "@/lib/time/units";
import { lengthOf, ofType } from "../content";
import { type Format, skip } from "../format";
import { millisecondsBetween, objectOf, objectsOf, stampOf, textOf } from "../json";
import { type Apart, type Counts, countsIn, usageFields } from "../usage";
import { apartByTotal, hasUsage } from "./counts";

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

/** About when releases 1.0.62 and 1.3.16 came out. Earlier ones passed on each provider's own way of counting. */
const CACHE_APART_SINCE = Date.UTC(2025, 10, 12);
const REASONING_APART_SINCE = Date.UTC(2026, 3, 5);

/** For a message whose total does not tell. Messages do not name the release that wrote them. */
function apartAt(time: number | undefined, model: string, counts: Counts): Apart {
  const written = time ?? Date.now();
  return {
    cache: written >= CACHE_APART_SINCE || Boolean(counts.cacheWrite) || /^(?:anthropic|amazon-bedrock)\//.test(model),
    reasoning: written >= REASONING_APART_SINCE || /^(?:google|xai)/.test(model),
  };
}

/** An id begins with the last 36 bits of the millisecond in which it was made. */
const TIMED_ID = /^msg_([\da-f]{9})[\da-f]{3}[\dA-Za-z]{14}$/;
const ID_TIME_WRAPS = 2 ** 36;

/** A fork copies messages under new ids, which are then younger than the messages. */
function isCopy(id: unknown, completed: number | undefined): boolean {
  const made = TIMED_ID.exec(textOf(id) ?? "")?.[1];
  if (made === undefined || completed === undefined) return false;
  const delay = (Number.parseInt(made, 16) - (completed % ID_TIME_WRAPS) + ID_TIME_WRAPS) % ID_TIME_WRAPS;
  return delay > SECOND && delay < ID_TIME_WRAPS / 2;
}

function isReply(line: JsonObject): boolean {
  const message = messageOf(line);
  return isJsonObject(objectOf(message.tokens).cache) && (isJsonObject(message.time) || message.type === "step-finish");
}

/** What `opencode export` prints. */
function isExport(line: JsonObject): boolean {
  return isJsonObject(line.info) && objectsOf(line.messages).some(isReply);
}

export const openCode: Format = {
  name: "OpenCode",
  recognises: (line) => isReply(line) || isExport(line),
  split: (line) => (isExport(line) ? objectsOf(line.messages).filter(isReply) : undefined),
  read(line) {
    const message = messageOf(line);
    const time = objectOf(message.time);
    if (message.type === "step-finish") return skip("a step, whose tokens its message repeats");
    if (time.completed === undefined && !message.error) return skip("the message is not finished yet");
    if (isCopy(message.id, stampOf(time.completed))) return skip("a fork's copy of a message in another session");

    const model = objectOf(message.model);
    const error = objectOf(message.error);
    const name = message.modelID ?? model.modelID ?? model.id;
    const provider = message.providerID ?? model.providerID;
    const counts = countsIn(message.tokens);
    const apart = apartByTotal(counts, apartAt(stampOf(time.created), `${textOf(provider)}/${textOf(name)}`, counts));
    // A message starts out with zeros, and keeps them if no usage ever comes.
    const fields = hasUsage(counts) ? usageFields(counts, apart) : {};
    fields.id = message.id;
    fields.ts = time.created;
    fields.duration_ms = millisecondsBetween(time.created, time.completed);
    fields.session = message.sessionID;
    fields.model = name;
    fields.provider = provider;
    fields.route = textOf(message.agent ?? message.mode);
    fields.request_id = textOf(message.parentID);
    fields.purpose = message.summary === true ? "compaction" : undefined;
    fields.stop_reason = REASONS.get(error.name) ?? message.finish;
    fields.error = REASONS.has(error.name) ? null : (textOf(objectOf(error.data).message) ?? textOf(error.name));
    fields.http_status = objectOf(error.data).statusCode;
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
