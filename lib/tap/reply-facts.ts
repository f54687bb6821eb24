import { readResponse } from "@/lib/formats/response";
import { errorMessageOf, maskError } from "@/lib/records/error-text";
import { type Draft, isAbsent } from "@/lib/records/fields";
import type { JsonObject } from "@/lib/records/types";

export function presentIn(fields: Draft): Draft {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => !isAbsent(value) && !Number.isNaN(value)));
}

/** What an upstream's answer says of its call. An error is masked here, since it may quote the prompt or the key. */
export function replyFacts(status: number, body: JsonObject): Draft {
  const { id: _id, ts: _ts, ...fields } = (status < 300 && readResponse(body)?.fields) || {};
  const stated = fields.error ?? body.error ?? (status >= 300 ? body.message : undefined);
  const message = isAbsent(stated) ? undefined : errorMessageOf(stated);
  const error = status >= 300 ? [`HTTP ${status}`, message].filter(Boolean).join(": ") : message;
  return presentIn({ ...fields, error: error && maskError(error) });
}
