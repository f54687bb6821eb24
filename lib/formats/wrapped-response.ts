import { type Draft, draftOf, type Field } from "@/lib/records/fields";
import type { JsonObject } from "@/lib/records/types";
import { isAbsent } from "@/lib/records/unchecked";
import type { Format, Reading } from "./format";
import { objectOf } from "./json";
import { readNativeFields } from "./native-fields";
import { RESPONSES } from "./response";

/** Adds what a response says to the fields of the line around it, which win. */
export function addResponse(draft: Draft, reading: Reading): Reading {
  const { fields } = reading;
  if (!fields) return reading;
  // Figures given outside stand for all that the response did.
  if ((draft.output_tokens ?? draft.cost_usd) !== undefined) reading.sideCalls = undefined;
  if (typeof draft.text === "string") fields.text_length = undefined;
  for (const key in fields) if (!isAbsent(fields[key as Field])) draft[key as Field] ??= fields[key as Field];
  draft.type = "turn";
  reading.fields = draft;
  return reading;
}

/** Reads the body of a failed request, if that is what it is. */
export function readErrorBody(body: JsonObject): Reading | undefined {
  const isError = body.error || body.error_type || (typeof body.message === "string" && Object.keys(body).length === 1);
  return isError ? { fields: { error: body.error ?? body.message } } : undefined;
}

function wrap(format: Format): Format {
  return {
    name: format.name,
    recognises: (line) => format.recognises(objectOf(line.response)),
    read: (line) => addResponse(readNativeFields(line), format.read(objectOf(line.response))),
  };
}

/** Only a model beside it tells an error's body from any other logged error. */
const failedCall: Format = {
  name: "provider error",
  recognises: (line) =>
    readErrorBody(objectOf(line.response)) !== undefined &&
    line.model !== undefined &&
    draftOf(line).stop_reason === undefined,
  read: (line) => addResponse(readNativeFields(line), readErrorBody(objectOf(line.response)) ?? {}),
};

/** `{…native fields, "response": {…}}` */
export const WRAPPED: readonly Format[] = [...RESPONSES.map(wrap), failedCall];
