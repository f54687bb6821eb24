import { createHmac, randomBytes } from "node:crypto";
import type { IncomingHttpHeaders } from "node:http";
import { ofType } from "@/lib/formats/content";
import { objectOf, objectsOf, textOf, unquoted } from "@/lib/formats/json";
import type { Draft } from "@/lib/records/fields";
import type { JsonObject } from "@/lib/records/types";
import { fitsName } from "@/lib/records/values";

const SESSION_HEADERS = [
  "x-session-id",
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

/** Calls that share their opening are one session; those that also share the user's last words, one action. */
function placeInSession(request: JsonObject, messages: JsonObject[], headers: IncomingHttpHeaders): Draft {
  const said = messages.filter(isFromUser).map(wordsOf);
  const named = SESSION_HEADERS.map((name) => textOf(headers[name])).find((value) => value && fitsName(value));
  const opening = said.length > 0 && !request.previous_response_id ? `tap-${idOf(said[0])}` : undefined;
  const session = named ?? opening;
  return {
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
  const tools = request.tools ?? request.functions;
  const cap = request.max_completion_tokens ?? request.max_tokens ?? request.max_output_tokens;
  // The official OpenAI and Anthropic clients number their own retries.
  const retries = Number(headers["x-stainless-retry-count"]);
  return {
    model: textOf(request.model),
    max_output_tokens: Number.isInteger(cap) ? cap : undefined,
    request_bytes: body.length,
    overhead_bytes: Math.min(body.length, bytesOf([request.system, request.instructions, ...rules, tools])),
    tools_offered: objectsOf(tools).length,
    attempt: Number.isInteger(retries) && retries > 0 ? retries + 1 : undefined,
    ...placeInSession(request, messages, headers),
  };
}
