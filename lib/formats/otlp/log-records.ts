import type { JsonObject } from "@/lib/records/types";
import { fillFrom } from "@/lib/records/unchecked";
import type { Envelope } from "../envelope";
import { objectOf, objectsOf, textOf } from "../json";
import { anyValueOf, attributesOf, hexId, makesRecord, ownFieldsOf } from "./attributes";
import { isCodingAgentEvent } from "./coding-agents";
import type { Exported } from "./export";
import { isModelCall } from "./span-kinds";
import { otlpTime, withSurroundings } from "./span-shapes";

interface LogRecord {
  record: JsonObject;
  name: string;
  attributes: JsonObject;
  body: unknown;
}

function unpack(record: JsonObject): LogRecord {
  const attributes = attributesOf(record.attributes);
  const name = textOf(record.eventName) ?? textOf(attributes["event.name"]) ?? "";
  return { record, name, attributes, body: anyValueOf(record.body) };
}

/** With content off, messages still come, with the types of their parts, the names of their tools and any refusal. */
function hasContent({ name, attributes, body }: LogRecord): boolean {
  if (!name.startsWith("gen_ai.")) return false;
  const messages = attributes["gen_ai.output.messages"] ?? attributes["gen_ai.input.messages"] ?? body;
  return /"(?:content|arguments)": ?["{]/.test(textOf(messages) ?? JSON.stringify(messages ?? null));
}

/** The log records of one instrumentation. Each is an event of a call, or carries a line. */
export function* readLogRecords(scoped: JsonObject, resource: Envelope): Generator<Exported> {
  const records = objectsOf(scoped.logRecords).map(unpack);
  const surroundings = {
    scope: textOf(objectOf(scoped.scope).name),
    isEvent: true,
    recordsContent: records.some(hasContent),
  };
  for (const { record, name, attributes, body } of records) {
    const ts = otlpTime(record.timeUnixNano) ?? otlpTime(record.observedTimeUnixNano);
    const traceId = hexId(record.traceId);
    const own = ownFieldsOf(attributes);
    const isGenAi = name.startsWith("gen_ai.");
    const isAgents = isCodingAgentEvent(name) || isCodingAgentEvent(textOf(body) ?? "");
    if (isGenAi || isAgents || isModelCall(attributes) || makesRecord(own)) {
      // The other GenAI events are single messages of a call whose span counts it.
      const isMessage = isGenAi && name !== "gen_ai.client.inference.operation.details";
      const line = {
        name,
        traceId,
        parentSpanId: hexId(record.spanId),
        startTimeUnixNano: ts,
        attributes: isMessage ? {} : attributes,
        body: name === "gen_ai.choice" ? body : undefined,
      };
      yield { value: withSurroundings(line, surroundings), isSpan: true, envelope: resource };
      continue;
    }
    const fields = fillFrom(fillFrom(own ?? {}, { trace_id: traceId }), resource.fields);
    const file = textOf(attributes["log.file.path"] ?? attributes["log.file.name"]);
    // A collector either leaves the line in the body or parses it into the attributes.
    yield { value: { ...attributes, message: body }, isSpan: false, envelope: { fields, ts, file } };
  }
}
