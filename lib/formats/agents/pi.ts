import type { Draft } from "@/lib/records/fields";
import { isJsonObject, type JsonObject } from "@/lib/records/types";
import { contentLength, ofType, truerReason } from "../content";
import { type Format, type Reading, skip } from "../format";
import { countOf, millisecondsBetween, objectOf, stampOf, textOf } from "../json";
import { countsIn, usageFields } from "../usage";
import { apartByTotal, deriveId, hasUsage } from "./counts";

const NOT_A_CALL = "not a model's reply";

/** What a session's entries leave out. */
type Session = {
  id?: string;
  began?: number;
  /** For a fork, the session that its older entries were copied from. */
  parent?: string;
  /** Those of the last reply, which a summary is written by too. */
  model?: string;
  provider?: string;
};

const SESSION_IN_PATH = /([\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12})[^/\\]{0,80}$/;

function isHeader(line: JsonObject): boolean {
  const isBare = Object.keys(line).length === 3 || typeof line.version === "number";
  return line.type === "session" && textOf(line.id) !== undefined && "timestamp" in line && ("cwd" in line || isBare);
}

function isReply(message: JsonObject): boolean {
  return message.role === "assistant" && "stopReason" in message && objectOf(message.usage).input !== undefined;
}

/** An entry of a session file, or an event of `--mode json`. */
function holdsReply(line: JsonObject): boolean {
  return typeof line.type === "string" && isReply(objectOf(line.message));
}

function isCompaction(line: JsonObject): boolean {
  return line.type === "compaction" && "summary" in line && "tokensBefore" in line;
}

/** A call that the conversation does not show: a summary, or one that keeps the cache warm. */
function isSideCall(line: JsonObject): boolean {
  const isEntry = (line.type === "usage" || line.type === "branch_summary") && "parentId" in line;
  return isEntry && isJsonObject(objectOf(line.usage).cost);
}

function readHeader(line: JsonObject, known: Session): Reading {
  const parent = SESSION_IN_PATH.exec(textOf(line.parentSession ?? line.branchedFrom) ?? "")?.[1];
  const state: Session = { id: textOf(line.id), began: stampOf(line.timestamp), parent };
  return { skipped: NOT_A_CALL, state: state.id === known.id ? undefined : state };
}

function sessionAt({ id, began = 0, parent }: Session, time: unknown): string | undefined {
  return (stampOf(time) ?? began) < began ? (parent ?? id) : id;
}

function readCounts(usage: JsonObject): Draft {
  const counts = countsIn(usage);
  // A call that failed or was aborted keeps the zeros that it began with.
  if (!hasUsage(counts)) return {};
  const apart = apartByTotal(counts, { cache: true });
  const fields = usageFields(counts, apart);
  const cost = objectOf(usage.cost);
  // Where its input includes the cache reads, as Gemini's once did, it has charged for them twice.
  const share = apart.cache ? 0 : Number(fields.cache_read_tokens) / Number(fields.input_tokens);
  const overcharge = Number(countOf(cost.input)) * share || 0;
  // It writes 0 for a model that it has no price for, and some routers' prices are listed as negative.
  if (typeof cost.total === "number" && cost.total > overcharge) fields.cost_usd = cost.total - overcharge;
  return fields;
}

/** An entry's own id is unique only in its file, and is made anew when the file is migrated or repaired. */
function identify(fields: Draft, ...marks: unknown[]): Reading {
  const counts = [fields.input_tokens, fields.output_tokens, fields.cache_read_tokens];
  fields.id = deriveId("pi", JSON.stringify([stampOf(fields.ts), counts, marks.map(textOf)]));
  return { fields, piece: { repeats: true } };
}

function readReply(message: JsonObject, entry: JsonObject, session: Session): Reading {
  if (message.provider === "openclaw" || message.api === "openclaw-transcript") {
    return skip("OpenClaw's record of a delivery, not a model's reply");
  }
  if (message.stopReason === "pending") return skip("the reply is not finished yet");
  const model = textOf(message.model);
  const provider = textOf(message.provider);
  const reason = textOf(message.stopReason);
  const fields = readCounts(objectOf(message.usage));
  fields.ts = message.timestamp ?? entry.timestamp;
  fields.duration_ms = message.durationMs ?? millisecondsBetween(message.timestamp, entry.timestamp);
  fields.session = sessionAt(session, entry.timestamp ?? message.timestamp);
  fields.model = model;
  fields.provider = provider;
  fields.stop_reason = reason === "aborted" ? reason : truerReason(reason, textOf(message.rawStopReason));
  // It also calls a refusal an error, which its provider's own reason then shows.
  fields.error = fields.stop_reason === "error" ? message.errorMessage : undefined;
  fields.text_length = contentLength(message.content);
  if (Array.isArray(message.content)) fields.tool_calls = ofType(message.content, "toolCall").length;
  const reading = identify(fields, model, message.responseId);
  if (model !== session.model || provider !== session.provider) reading.state = { ...session, model, provider };
  return reading;
}

function readSideCall(line: JsonObject, session: Session): Reading {
  const fields = readCounts(objectOf(line.usage));
  const kind = textOf(line.kind ?? line.type);
  fields.ts = line.timestamp;
  fields.session = sessionAt(session, line.timestamp);
  fields.model = line.model ?? session.model;
  fields.provider = line.provider ?? session.provider;
  fields.purpose = kind === "cache_warm" ? "probe" : kind;
  return {
    ...identify(fields, kind),
    whyNoModel: "pi names the model in an earlier reply, which never arrived: send the session from its start",
  };
}

/** Sessions of pi, and of OpenClaw, which is built on it. */
export const pi: Format = {
  name: "pi or OpenClaw",
  types: ["session", "compaction"],
  recognises: (line) => holdsReply(line) || isReply(line) || isHeader(line) || isCompaction(line) || isSideCall(line),
  split: (line) =>
    isCompaction(line) && isJsonObject(line.usage) ? [line, { ...line, type: "usage", kind: "compaction" }] : undefined,
  stateKey: (_line, file) => file,
  read(line, state = {}) {
    const session = state as Session;
    if (isReply(line)) return readReply(line, {}, session);
    if (holdsReply(line)) {
      const isFinal = line.type === "message" || line.type === "message_end";
      return isFinal ? readReply(objectOf(line.message), line, session) : skip("its message_end event has this reply");
    }
    if (line.type === "session") return readHeader(line, session);
    if (line.type !== "compaction") return readSideCall(line, session);
    const { model, provider } = session;
    const id = line.id ?? deriveId("pi", JSON.stringify([stampOf(line.timestamp), countOf(line.tokensBefore)]));
    return { fields: { type: "compaction", id, session: sessionAt(session, line.timestamp), model, provider } };
  },
};
