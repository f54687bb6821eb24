import { createHmac, randomBytes } from "node:crypto";
import type { IncomingHttpHeaders } from "node:http";
import { ofType } from "@/lib/formats/content";
import { objectOf, objectsOf, textOf, unquoted } from "@/lib/formats/json";
import { listTools, readRequest } from "@/lib/formats/providers/request";
import type { Draft } from "@/lib/records/fields";
import type { JsonObject } from "@/lib/records/types";
import { fitsName } from "@/lib/records/unchecked";

const SESSION_HEADERS = [
  "x-session-id",
  "session-id",
  "session_id",
  "x-session-affinity",
  "x-opencode-session",
  "x-claude-code-session-id",
];

// Never stored, so that nobody can test a guess at a prompt against an id made from it.
const SALT = randomBytes(32);

function idOf(...parts: unknown[]): string {
  return createHmac("sha256", SALT).update(JSON.stringify(parts)).digest("hex").slice(0, 16);
}

function bytesOf(parts: readonly unknown[]): number {
  return parts.reduce<number>((sum, part) => sum + (part ? Buffer.byteLength(JSON.stringify(part)) : 0), 0);
}

function wordsOf({ content }: JsonObject): unknown {
  return typeof content === "string"
    ? content
    : objectsOf(content)
        .map((part) => textOf(part.text) ?? "")
        .join("");
}

/** Anthropic returns a tool's result under the user's role, though the user said nothing. */
function isFromUser(message: JsonObject): boolean {
  return message.role === "user" && ofType(message.content, "tool_result").length === 0;
}

function asName(value: unknown): string | undefined {
  return typeof value === "string" && value !== "" && fitsName(value) ? value : undefined;
}

/** Whom the request says that it is for. Claude Code packs the session into the user's id, as JSON or after `_session_`. */
function readCaller(request: JsonObject): { user?: string; session?: string } {
  const id = [request.user, request.safety_identifier, objectOf(request.metadata).user_id].map(textOf).find(Boolean);
  const { account_uuid, device_id, session_id } = objectOf(unquoted(id));
  if (device_id) return { user: asName(account_uuid) ?? asName(device_id), session: asName(session_id) };
  const [, user = id, session] = /^(user_[\da-f]{64}_account_[\da-f-]{0,36})_session_(.+)$/.exec(id ?? "") ?? [];
  return { user: asName(user), session: asName(session) };
}

/** Calls that share their opening are one session; those that also share the user's last words, one action. */
function placeInSession(request: JsonObject, messages: JsonObject[], headers: IncomingHttpHeaders): Draft {
  const said = messages.filter(isFromUser).map(wordsOf);
  const { user, session: packed } = readCaller(request);
  const named = SESSION_HEADERS.map((name) => asName(headers[name])).find(Boolean) ?? packed;
  const opening = said.length > 0 && !request.previous_response_id ? `tap-${idOf(user, said[0])}` : undefined;
  const session = named ?? opening;
  return {
    user,
    session,
    request_id: said.length > 0 ? idOf(session, request.previous_response_id, said.length, said.at(-1)) : undefined,
  };
}

/** Measures a request to any of the three APIs. None of its text goes further. */
export function requestFacts(body: Buffer, headers: IncomingHttpHeaders): Draft {
  const request = objectOf(unquoted(body.toString()));
  const messages =
    typeof request.input === "string"
      ? [{ role: "user", content: request.input }]
      : objectsOf(request.messages ?? request.input);
  const rules = messages.filter(({ role }) => role === "system" || role === "developer");
  const tools = listTools(request);
  // The official OpenAI and Anthropic clients number their own retries.
  const retries = Number(headers["x-stainless-retry-count"]);
  return {
    model: textOf(request.model),
    ...readRequest(request),
    request_bytes: body.length,
    overhead_bytes: Math.min(body.length, bytesOf([request.system, request.instructions, ...rules, tools])),
    tools_offered: objectsOf(tools).length,
    attempt: Number.isInteger(retries) && retries > 0 ? retries + 1 : undefined,
    ...placeInSession(request, messages, headers),
  };
}
