import { type Draft, draftOf, type Field } from "@/lib/records/fields";
import type { JsonObject } from "@/lib/records/types";
import { isAbsent } from "@/lib/records/unchecked";
import type { Format, Reading } from "./format";

const NESTED_FIELDS: readonly Field[] = ["tags", "error", "extra_usage"];
const LISTED_FIELDS: readonly Field[] = ["tool_calls", "tools_offered"];

/** A turn that lacked one of these in silence would be wrong, not just poorer. */
const ESSENTIAL = /^(?:ts|model|stop_reason|cost_usd|text_length)$|(?<!^max_output)_tokens$/;

/** Keeps out structures that only share a name with a native field, such as `service`, `billing` or `text`. */
function isNativeValue(field: Field, value: unknown): boolean {
  if (typeof value !== "object" || value === null || NESTED_FIELDS.includes(field)) return true;
  return Array.isArray(value) && LISTED_FIELDS.includes(field);
}

/** Turnlog's exports hold the costs that it worked out, which must not come back as a provider's. */
const WORKED_OUT: readonly unknown[] = ["catalogue", "own_price", "rejected"];

/** The fields that a line gives under Turnlog's own names. */
export function readNativeFields(line: JsonObject): Draft {
  const draft = draftOf(line, isNativeValue);
  if (WORKED_OUT.includes(line.cost_source)) draft.cost_usd = undefined;
  // An export keeps no status, which may be all that showed the rejection.
  if (line.cost_source === "rejected") draft.http_status ??= 400;
  return draft;
}

/** The structures under essential names. Where nothing else gives the field, they reject the line with the reason. */
export function findEssentialStructures(line: JsonObject): Draft | undefined {
  for (const key in line) {
    if (typeof line[key] !== "object" || line[key] === null || key === "tags") continue;
    return draftOf(line, (field, value) => !isNativeValue(field, value) && ESSENTIAL.test(field));
  }
  return undefined;
}

const WITHHELD = Symbol("withheld");

/** Whether a reader left a count out on purpose, so that the numbers which it passed over are no loss. */
export function withholdsCounts(reading: Reading | undefined): boolean {
  return reading !== undefined && WITHHELD in reading;
}

/** Adds the native fields that a sender put on a format's own line. `stronger` has the say where both give one. */
export function withNativeFields(format: Format, stronger: "format" | "native"): Format {
  return {
    ...format,
    read(line, state) {
      const reading = format.read(line, state);
      const { fields } = reading;
      if (!fields) return reading;
      const draft = readNativeFields(line);
      for (const key in fields) {
        const value = fields[key as Field];
        if (value === null) draft[key as Field] = undefined;
        else if (isAbsent(value)) continue;
        else if (stronger === "format" || draft[key as Field] === undefined) draft[key as Field] = value;
      }
      draft.type = fields.type ?? "turn";
      reading.fields = draft;
      const isWithheld = fields.input_tokens === null || fields.output_tokens === null;
      return isWithheld ? Object.assign(reading, { [WITHHELD]: true }) : reading;
    },
  };
}
