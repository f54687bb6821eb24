import { draftOf, type Field, isAbsent } from "@/lib/records/fields";
import { namedType } from "@/lib/records/read-record";
import { isJsonObject, type JsonObject } from "@/lib/records/types";
import { AGENT_LOGS } from "./agents/list";
import type { Format } from "./format";
import { objectOf } from "./json";
import { otelSpan } from "./otlp/span";
import { aiSdk } from "./providers/ai-sdk";
import { PROVIDER_LOGS } from "./providers/list";
import { RESPONSES } from "./response";

const NESTED_FIELDS: readonly Field[] = ["tags", "error", "tool_calls", "tools_offered", "extra_usage"];

/** Keeps out a provider's structures that only share a name with a native field, such as `billing` or `text`. */
function isNativeValue(field: Field, value: unknown): boolean {
  return typeof value !== "object" || value === null || NESTED_FIELDS.includes(field);
}

/** Adds the native fields that a sender put on a format's own line. `stronger` has the say where both give one. */
function withNativeFields(format: Format, stronger: "format" | "native"): Format {
  return {
    ...format,
    read(line, state) {
      const reading = format.read(line, state);
      const { fields } = reading;
      if (!fields) return reading;
      const draft = draftOf(line, isNativeValue);
      for (const key in fields) {
        const value = fields[key as Field];
        if (value === null) draft[key as Field] = undefined;
        else if (isAbsent(value)) continue;
        else if (stronger === "format" || draft[key as Field] === undefined) draft[key as Field] = value;
      }
      draft.type = fields.type ?? "turn";
      reading.fields = draft;
      return reading;
    },
  };
}

/** `{…native fields, "response": {…}}`, where the outer fields win. */
function wrapped(format: Format): Format {
  return {
    name: format.name,
    recognises: (line) => format.recognises(objectOf(line.response)),
    read(line) {
      const reading = format.read(objectOf(line.response));
      const { fields } = reading;
      if (!fields) return reading;
      const draft = draftOf(line);
      // Figures given outside stand for all that the response did.
      if ((draft.output_tokens ?? draft.cost_usd) !== undefined) reading.sideCalls = undefined;
      if (typeof draft.text === "string") fields.text_length = undefined;
      for (const key in fields) if (!isAbsent(fields[key as Field])) draft[key as Field] ??= fields[key as Field];
      draft.type = "turn";
      reading.fields = draft;
      return reading;
    },
  };
}

/** The body of a failed request. Only a model beside it tells it from any other logged error. */
const failedCall: Format = {
  ...wrapped({
    name: "provider error",
    recognises: () => true,
    read: (body) => ({ fields: { error: body.error ?? body.message } }),
  }),
  recognises(line) {
    const body = objectOf(line.response);
    const isError =
      body.error || body.error_type || (typeof body.message === "string" && Object.keys(body).length === 1);
    return Boolean(isError) && line.model !== undefined && draftOf(line).stop_reason === undefined;
  },
};

export const SPAN = withNativeFields(otelSpan, "format");

/** Lines that a program writes whole come first, since several of them hold a response. */
const LOGS: readonly Format[] = [
  ...[...PROVIDER_LOGS, ...AGENT_LOGS].map((format) => withNativeFields(format, "format")),
  SPAN,
];
const WRAPPED: readonly Format[] = [...RESPONSES.map(wrapped), failedCall];
// The AI SDK's `finishReason` is a native spelling too, and its reader knows a truer one.
const BARE: readonly Format[] = RESPONSES.map((format) =>
  withNativeFields(format, format === aiSdk ? "format" : "native"),
);

const SIGNS = new Set([...LOGS, ...BARE].flatMap((format) => format.signs ?? []));

/** Spares a flat native record the tests of all the formats. */
function mayBeForeign(line: JsonObject): boolean {
  for (const key in line) {
    const value = line[key];
    if (typeof value === "object" ? value !== null && key !== "tags" : SIGNS.has(key)) return true;
  }
  return false;
}

/** The format of a line, or undefined for a native record or an ordinary log line. */
export function formatOf(line: JsonObject): Format | undefined {
  if (!mayBeForeign(line)) return undefined;
  const type = typeof line.type === "string" ? namedType(line.type) : null;
  if (type !== null && type !== "turn") return undefined;
  const fits = (format: Format): boolean => format.recognises(line);
  return LOGS.find(fits) ?? (isJsonObject(line.response) ? WRAPPED.find(fits) : undefined) ?? BARE.find(fits);
}
