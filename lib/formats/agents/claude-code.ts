import { RESUMABLE_FOR } from "@/lib/records/run-totals";
import { isJsonObject, type JsonObject } from "@/lib/records/types";
import { EARLIEST_TS } from "@/lib/records/unchecked";
import { type Format, type Reading, skip } from "../format";
import { countOf, objectOf, stampOf, textOf } from "../json";
import { anthropic } from "../providers/anthropic";
import { countsIn } from "../usage";
import { readResult } from "./claude-result";

const NOT_A_REPLY = "not a model's reply";

/** The reply that is being streamed, whose closing event does not name it. */
type Streaming = { id?: string; model?: string; cacheRead?: number };

function isReply(line: JsonObject): boolean {
  return line.type === "assistant" && isJsonObject(objectOf(line.message).usage);
}

function isResult(line: JsonObject): boolean {
  return line.type === "result" && (line.modelUsage !== undefined || ("num_turns" in line && "session_id" in line));
}

/** Print mode's lines name their session and their place in it otherwise than a transcript's. */
function isPrinted(line: JsonObject): boolean {
  return "session_id" in line && ("parent_tool_use_id" in line || (line.type === "system" && "subtype" in line));
}

/** A sub-agent's line, as its parent's transcript repeats it. */
function findProgress(line: JsonObject): JsonObject | undefined {
  const inner = objectOf(objectOf(line.data).message);
  return line.type === "progress" && isReply(inner) ? inner : undefined;
}

/** The two events of `--include-partial-messages` that carry usage. */
function findUsageEvent(line: JsonObject): JsonObject | undefined {
  const event = objectOf(line.event);
  return line.type === "stream_event" && (event.type === "message_start" || event.type === "message_delta")
    ? event
    : undefined;
}

function readReply(message: JsonObject, line: JsonObject): Reading {
  if (message.model === "<synthetic>") return skip("written by Claude Code itself, not by a model");
  const { fields = {}, sideCalls } = anthropic.read(message);
  const origin = objectOf(line.forkedFrom);
  const time = stampOf(line.timestamp);
  fields.ts = line.timestamp;
  fields.session = textOf(line.requestSessionId ?? origin.sessionId);
  fields.route = line.isSidechain === true || line.parent_tool_use_id ? "subagent" : textOf(line.entrypoint);
  if (line.aborted === true) fields.stop_reason ??= "aborted";
  // Its `requestId` names one API call, not a user's action.
  fields.request_id = null;
  // A fork of a fork no longer says which line it copies, so its block would be added to the reply again.
  if (origin.sessionId !== undefined && origin.sessionId !== fields.session)
    fields.text_length = fields.tool_calls = null;
  // Copies are dated anew by a fork or a resume, and older releases print no time at all.
  const since = time === undefined || origin.sessionId !== undefined ? EARLIEST_TS : time - RESUMABLE_FOR;
  const key = textOf(origin.messageUuid ?? line.uuid);
  return { fields, sideCalls, piece: { key, adds: true, since, original: isPrinted(line), run: null } };
}

function readUsageEvent(event: JsonObject, line: JsonObject, { id, model, cacheRead }: Streaming): Reading {
  if (event.type === "message_start") {
    const { id, model, usage } = objectOf(event.message);
    const state: Streaming = { id: textOf(id), model: textOf(model), cacheRead: countOf(countsIn(usage).cacheRead) };
    return { ...readReply({ id, model, usage }, line), state };
  }
  // A batch that comes again may begin in the middle of an earlier reply.
  const isOpen = id !== undefined && (countOf(countsIn(event.usage).cacheRead) ?? cacheRead ?? 0) >= (cacheRead ?? 0);
  if (!isOpen) return skip("the end of a reply whose start did not come just before it");
  return {
    ...readReply({ id, model, usage: event.usage, stop_reason: objectOf(event.delta).stop_reason }, line),
    state: {},
  };
}

function readCompaction(line: JsonObject): Reading {
  if (line.forkedFrom !== undefined) return skip("a fork's copy of a compaction in another session");
  const sizes = objectOf(line.compactMetadata ?? line.compact_metadata);
  const tokens_before = sizes.preTokens ?? sizes.pre_tokens;
  return {
    fields: { type: "compaction", id: line.uuid, tokens_before, tokens_after: sizes.postTokens ?? sizes.post_tokens },
  };
}

/** Transcripts, print mode and the Agent SDK. One reply is a line for each content block, and each repeats the usage. */
export const claudeCode: Format = {
  name: "Claude Code",
  signs: ["num_turns"],
  recognises: (line) =>
    isReply(line) ||
    (line.parentUuid !== undefined && line.sessionId !== undefined) ||
    isResult(line) ||
    (typeof line.type === "string" && line.type !== "turn" && isPrinted(line)) ||
    findProgress(line) !== undefined,
  stateKey: (line) =>
    findUsageEvent(line) ? `${textOf(line.session_id)} ${textOf(line.parent_tool_use_id)}` : undefined,
  read(line, state = {}) {
    if (line.type === "assistant") return readReply(objectOf(line.message), line);
    if (line.subtype === "compact_boundary") return readCompaction(line);
    if (isResult(line)) return readResult(line);
    const event = findUsageEvent(line);
    if (event) return readUsageEvent(event, line, state as Streaming);
    const inner = findProgress(line);
    return inner
      ? readReply(objectOf(inner.message), { timestamp: line.timestamp, ...inner, isSidechain: true })
      : skip(NOT_A_REPLY);
  },
};
