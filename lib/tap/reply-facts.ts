import { textOf } from "@/lib/formats/json";
import { readResponse } from "@/lib/formats/response";
import { errorMessageOf, maskError } from "@/lib/records/error-text";
import type { Draft } from "@/lib/records/fields";
import { isRateLimit } from "@/lib/records/overflow";
import { errorNames, readRejection } from "@/lib/records/rejection";
import type { JsonObject } from "@/lib/records/types";
import { isAbsent } from "@/lib/records/unchecked";
import { maskEchoes } from "./echoes";

export function presentIn(fields: Draft): Draft {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => !isAbsent(value) && !Number.isNaN(value)));
}

/** What an upstream's answer says of its call. */
export interface ReplyFacts {
  fields: Draft;
  sideCalls: Draft[];
  /** The provider's own id for the reply. */
  id?: string;
  /** The error's message, masked. */
  failure?: string;
  /** Set where the upstream turned the request down for one of these. */
  refusedFor?: "window" | "rate";
}

const CODES = { window: "context_length_exceeded", rate: "rate_limit_exceeded", other: "invalid_request_error" };

/**
 * An error is masked here, since it may quote the prompt or the key. What its codes and its unmasked words said of
 * the request is passed on as a code, so that the server prices and sizes the turn as it would the error itself.
 */
function describeFailure(status: number, error: unknown, request: JsonObject): Omit<ReplyFacts, "sideCalls"> {
  const stated = isAbsent(error) ? undefined : errorMessageOf(error);
  const message = status >= 300 ? [`HTTP ${status}`, stated].filter(Boolean).join(": ") : stated;
  if (message === undefined) return { fields: {} };
  const failure = maskEchoes(maskError(message), request);
  const http_status = status >= 300 ? status : undefined;
  const rejection = readRejection(error, http_status);
  const isRated = isRateLimit([message, ...errorNames(error)].join(" "));
  const refusedFor = rejection?.overflow ? "window" : rejection && isRated ? "rate" : undefined;
  const code = refusedFor ? CODES[refusedFor] : rejection && CODES.other;
  const fields = { error: { message: failure, code }, http_status, rejected_tokens: rejection?.tokens };
  return { fields, failure, refusedFor };
}

/** Some APIs put the error at the top of the body, with its message under `message` or `detail`. */
function findError(status: number, body: JsonObject): unknown {
  if (body.error || status < 300) return body.error;
  const message = body.message ?? body.detail;
  return typeof message === "string" ? { ...body, message } : undefined;
}

export function replyFacts(status: number, body: JsonObject, request: JsonObject = {}): ReplyFacts {
  const reading = status < 300 ? readResponse(body) : undefined;
  const { id, ts: _ts, error, ...read } = reading?.fields ?? {};
  const failed = describeFailure(status, error ?? findError(status, body), request);
  const fields = presentIn({ ...reading?.assumed, ...presentIn(read), ...failed.fields });
  return { ...failed, fields, id: textOf(id), sideCalls: reading?.sideCalls ?? [] };
}
