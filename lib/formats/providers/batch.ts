import type { Draft } from "@/lib/records/fields";
import { isJsonObject } from "@/lib/records/types";
import { EARLIEST_TS } from "@/lib/records/unchecked";
import { type Format, type Reading, skip } from "../format";
import { objectOf, textOf, unquoted } from "../json";
import { readResponse } from "../response";
import { anthropic } from "./anthropic";

const NEVER_RAN = "the batch expired or was cancelled before this request reached a model";

function asBatchResult(reading: Reading, id: unknown): Reading {
  const { fields } = reading;
  if (!fields) return reading;
  fields.id ??= id;
  fields.service_tier = "batch";
  // A result with no time is dated when it arrives, so its first copy may lie any time before.
  return fields.ts === undefined ? { ...reading, piece: { since: EARLIEST_TS } } : reading;
}

/** A failed entry does not name its model. */
function failure(fields: Draft): Reading {
  return { fields, assumed: { model: "unknown" } };
}

/** A line of the results of a Message Batch. */
export const anthropicBatch: Format = {
  name: "Anthropic batch",
  recognises: (line) =>
    typeof line.custom_id === "string" &&
    /^(?:succeeded|errored|canceled|expired)$/.test(textOf(objectOf(line.result).type) ?? ""),
  read(line) {
    const { type, message, error } = objectOf(line.result);
    if (type === "succeeded") return asBatchResult(anthropic.read(objectOf(message)), line.custom_id);
    if (type !== "errored") return skip(NEVER_RAN);
    // A `custom_id` is unique only within its batch.
    return asBatchResult(failure({ error: error ?? type }), textOf(objectOf(error).request_id) ?? line.custom_id);
  },
};

/** A line of a batch's output or error file. Azure, Groq and Mistral write the same. */
export const openAiBatch: Format = {
  name: "OpenAI batch",
  recognises: (line) =>
    typeof line.custom_id === "string" &&
    (objectOf(line.response).body !== undefined ||
      (!line.response && isJsonObject(line.error) && line.model === undefined)),
  read(line) {
    const { code } = objectOf(line.error);
    if (code === "batch_expired" || code === "batch_cancelled") return skip(NEVER_RAN);
    const response = objectOf(line.response);
    const body = objectOf(unquoted(response.body));
    const id = textOf(line.id) ?? textOf(response.request_id) ?? line.custom_id;
    const http_status = response.status_code;
    if (line.error || (typeof http_status === "number" && http_status >= 400)) {
      const error = line.error || (body.error ?? body.message ?? `HTTP ${http_status}`);
      return asBatchResult(failure({ error, http_status }), id);
    }
    return asBatchResult(readResponse(body) ?? skip("not a call to a language model"), id);
  },
};
