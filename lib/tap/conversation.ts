import { createHmac, randomBytes } from "node:crypto";
import { objectsOf, textOf } from "@/lib/formats/json";
import { either } from "@/lib/formats/providers/gemini-usage";
import type { Draft } from "@/lib/records/fields";
import type { JsonObject } from "@/lib/records/types";
import { listMessages } from "./request-facts";

// Never stored, so that nobody can test a guess at a prompt against an id made from it.
const SALT = randomBytes(32);

function idOf(...parts: unknown[]): string {
  return createHmac("sha256", SALT).update(JSON.stringify(parts)).digest("hex").slice(0, 16);
}

function wordsOf({ content }: JsonObject): unknown {
  return typeof content === "string"
    ? content
    : objectsOf(content)
        .map((part) => textOf(part.text) ?? "")
        .join("");
}

/** Anthropic and Gemini return a tool's result under the user's role, though the user said nothing. */
function isFromUser({ role, content }: JsonObject): boolean {
  const isResult = (part: JsonObject): unknown => part.type === "tool_result" || either(part, "functionResponse");
  return role === "user" && !objectsOf(content).some(isResult);
}

/** Calls that share their opening are one session; those that also share the user's last words, one action. */
export function placeInSession(request: JsonObject, { user, session: named }: Draft): Draft {
  const said = listMessages(request).filter(isFromUser).map(wordsOf);
  const opening = said.length > 0 && !request.previous_response_id ? `tap-${idOf(user, said[0])}` : undefined;
  const session = named ?? opening;
  return {
    session,
    request_id: said.length > 0 ? idOf(session, request.previous_response_id, said.length, said.at(-1)) : undefined,
  };
}
