import { objectOf, objectsOf, textOf, unquoted } from "@/lib/formats/json";
import { either } from "@/lib/formats/providers/gemini-usage";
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

export type ReadHeader = (name: string) => unknown;

export interface SentBody {
  json: JsonObject;
  bytes: number;
}

const ENCODER = new TextEncoder();
const SCRATCH = new Uint8Array(2 ** 16);

/** The size in UTF-8, without a copy of the text. */
function countBytes(text: string): number {
  let bytes = 0;
  for (let position = 0; position < text.length;) {
    const { read, written } = ENCODER.encodeInto(text.slice(position), SCRATCH);
    position += read;
    bytes += written;
  }
  return bytes;
}

export function parseRequest(body: string | Uint8Array): SentBody {
  const isText = typeof body === "string";
  const json = objectOf(unquoted(isText ? body : new TextDecoder().decode(body)));
  return { json, bytes: isText ? countBytes(body) : body.length };
}

export function listMessages(request: JsonObject): JsonObject[] {
  if (typeof request.input === "string") return [{ role: "user", content: request.input }];
  // Gemini takes a message with no role as the user's.
  const contents = objectsOf([request.contents].flat()).map(({ role = "user", parts }) => ({
    role,
    content: [parts].flat(),
  }));
  return contents.length > 0 ? contents : objectsOf(request.messages ?? request.input);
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

/** The official OpenAI and Anthropic clients number their own retries. */
export function countRetries(header: ReadHeader): number | undefined {
  const retries = Number(header("x-stainless-retry-count") ?? Number.NaN);
  return Number.isInteger(retries) && retries >= 0 ? retries : undefined;
}

/** Measures a request to any of the APIs. None of its text goes further. */
export function requestFacts({ json: request, bytes }: SentBody, header: ReadHeader): Draft {
  const rules = listMessages(request).filter(({ role }) => role === "system" || role === "developer");
  const fixed = [
    request.system,
    request.instructions,
    either(request, "systemInstruction"),
    ...rules,
    listTools(request),
  ];
  const overhead = fixed.reduce<number>((sum, part) => sum + (part ? countBytes(JSON.stringify(part)) : 0), 0);
  const { max_output_tokens, tools_offered = 0 } = readRequest(request);
  const { user, session } = readCaller(request);
  const retries = countRetries(header);
  return {
    model: textOf(request.model),
    max_output_tokens,
    tools_offered,
    request_bytes: bytes,
    overhead_bytes: Math.min(bytes, overhead),
    attempt: retries ? retries + 1 : undefined,
    user,
    session: SESSION_HEADERS.map((name) => asName(header(name))).find(Boolean) ?? session,
  };
}
