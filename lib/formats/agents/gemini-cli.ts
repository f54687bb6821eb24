import { visibleLength } from "@/lib/records/reply-text";
import type { JsonObject } from "@/lib/records/types";
import { lengthOf } from "../content";
import { type Format, type Reading, skip } from "../format";
import { objectsOf, textOf } from "../json";
import { countsIn, usageFields } from "../usage";
import { hasUsage } from "./counts";

/** What a session's messages leave out. */
type Session = {
  id?: string;
  route?: string;
  /** That of the last reply, since a blank one names none. */
  model?: string;
};

/** The first line of a session, or the whole of one that is a single document. */
function isHeader(line: JsonObject): boolean {
  return textOf(line.sessionId) !== undefined && "projectHash" in line && ("startTime" in line || "messages" in line);
}

function isReply(line: JsonObject): boolean {
  return line.type === "gemini" && "id" in line && ("content" in line || "tokens" in line);
}

function readHeader(line: JsonObject, known: Session): Reading {
  const state: Session = { id: textOf(line.sessionId), route: line.kind === "subagent" ? "subagent" : undefined };
  return { skipped: "not a model's reply", state: state.id === known.id ? undefined : state };
}

/** A reply is written again, under the same id and time, as its counts and tool calls come. The last copy stands. */
function readReply(line: JsonObject, session: Session): Reading {
  const counts = countsIn(line.tokens);
  if (!hasUsage(counts)) return skip("a message with no counts, which a later line repeats if a model wrote it");
  const model = textOf(line.model) ?? session.model;
  const parts = objectsOf(line.content).filter((part) => !part.thought);
  const fields = usageFields(counts, { reasoning: true });
  fields.model = model;
  fields.session = session.id;
  fields.route = session.route;
  if (typeof line.content === "string") fields.text_length = visibleLength(line.content);
  else if (Array.isArray(line.content)) fields.text_length = lengthOf(parts);
  fields.tool_calls = objectsOf(line.toolCalls).length || parts.filter((part) => part.functionCall).length;
  return { fields, state: model === session.model ? undefined : { ...session, model } };
}

export const geminiCli: Format = {
  name: "Gemini CLI",
  signs: ["projectHash"],
  recognises: (line) => isReply(line) || isHeader(line),
  split: (line) => (isHeader(line) ? [line, ...objectsOf(line.messages).filter(isReply)] : undefined),
  stateKey: (_line, file) => file,
  read: (line, state = {}) => (isReply(line) ? readReply(line, state as Session) : readHeader(line, state as Session)),
};
