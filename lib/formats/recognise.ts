import { namedType } from "@/lib/records/read-record";
import { isJsonObject, type JsonObject } from "@/lib/records/types";
import { AGENT_LOGS } from "./agents/list";
import type { Format } from "./format";
import { withNativeFields } from "./native-fields";
import { otelSpan } from "./otlp/span";
import { aiSdk } from "./providers/ai-sdk";
import { PROVIDER_LOGS } from "./providers/list";
import { openRouterActivity } from "./providers/openrouter-activity";
import { openRouterTotals } from "./providers/openrouter-totals";
import { RESPONSES } from "./response";
import { WRAPPED } from "./wrapped-response";

export const SPAN = withNativeFields(otelSpan, "format");

/** Lines that a program writes whole come first, since several of them hold a response. */
const LOGS: readonly Format[] = [
  ...[...PROVIDER_LOGS, openRouterActivity, ...AGENT_LOGS].map((format) => withNativeFields(format, "format")),
  SPAN,
  openRouterTotals,
];
// The AI SDK's `finishReason` is a native spelling too, and its reader knows a truer one.
const BARE: readonly Format[] = RESPONSES.map((format) =>
  withNativeFields(format, format === aiSdk ? "format" : "native"),
);

const SIGNS = new Set([...LOGS, ...BARE].flatMap((format) => format.signs ?? []));

/** The formats that claim a line by its `type`, even a flat one or one whose type is also a native record's. */
const BY_TYPE = new Map<unknown, Format[]>();
for (const format of LOGS) {
  for (const type of format.types ?? []) BY_TYPE.set(type, [...(BY_TYPE.get(type) ?? []), format]);
}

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
  const fits = (format: Format): boolean => format.recognises(line);
  const claimed = BY_TYPE.get(line.type)?.find(fits);
  if (claimed || !mayBeForeign(line)) return claimed;
  const type = typeof line.type === "string" ? namedType(line.type) : null;
  if (type !== null && type !== "turn") return undefined;
  return LOGS.find(fits) ?? (isJsonObject(line.response) ? WRAPPED.find(fits) : undefined) ?? BARE.find(fits);
}
