import { Failure } from "@/lib/failure";
import { fillFrom } from "@/lib/records/fields";
import { isJsonObject, type JsonObject } from "@/lib/records/types";
import { writtenAs } from "../as-written";
import type { Envelope } from "../envelope";
import { objectOf, objectsOf, textOf } from "../json";
import { anyValueOf, attributesOf, hexId, makesRecord, ownFieldsOf } from "./attributes";
import { isModelCall } from "./model-call";
import { otlpTime } from "./span";

const MOST_ANCESTORS = 32;
const MOST_SPANS = 100_000;

/** A span, or the line that a log record carries, with what its resource says about it. */
export interface Exported {
  value: unknown;
  isSpan: boolean;
  envelope: Envelope;
}

export function isOtlpExport(body: unknown): body is JsonObject {
  if (!isJsonObject(body)) return false;
  return (
    Array.isArray(body.resourceSpans ?? body.resourceLogs) ||
    (Array.isArray(body.batches) && isJsonObject(objectOf(body.batches[0]).resource))
  );
}

function envelopeOf(resource: unknown): Envelope {
  const attributes = attributesOf(objectOf(resource).attributes);
  return {
    fields: fillFrom(ownFieldsOf(attributes) ?? {}, {
      service: attributes["service.name"] ?? attributes["k8s.deployment.name"] ?? attributes["k8s.container.name"],
      instance: attributes["k8s.pod.name"] ?? attributes["service.instance.id"] ?? attributes["host.name"],
      version: attributes["service.version"],
      env: attributes["deployment.environment.name"] ?? attributes["deployment.environment"],
    }),
  };
}

/** Links each call to the nearest call around it, and puts inner spans first, so that a call keeps the id of its response. */
function* spansOf(resources: JsonObject[]): Generator<Exported> {
  let count = 0;
  const all = resources.flatMap((resource) => {
    const spans = objectsOf(resource.scopeSpans ?? resource.instrumentationLibrarySpans).flatMap((scope) =>
      objectsOf(scope.spans),
    );
    count += spans.length;
    if (count > MOST_SPANS)
      throw new Failure(413, `An export has over ${MOST_SPANS.toLocaleString("en")} spans. Send smaller batches.`);
    if (spans.length === 0) return [];
    const envelope = envelopeOf(resource.resource);
    return spans.map((span) => {
      const attributes = attributesOf(span.attributes);
      const [trace, id, parent] = [span.traceId, span.spanId, span.parentSpanId].map(hexId);
      return { span, attributes, envelope, trace, id, parent, around: parent, depth: 0 };
    });
  });
  const byId = new Map(all.map((each) => [`${each.trace}${each.id}`, each]));
  for (const each of all) {
    let call: string | undefined;
    let above = each.parent && byId.get(`${each.trace}${each.parent}`);
    for (; above && each.depth < MOST_ANCESTORS; above = above.parent && byId.get(`${each.trace}${above.parent}`)) {
      each.depth++;
      if (call === undefined && isModelCall(above.attributes)) call = above.id;
    }
    each.around = call ?? each.parent;
  }
  for (const { span, attributes, envelope, trace, id, around } of all.sort((a, b) => b.depth - a.depth)) {
    const { name, startTimeUnixNano, endTimeUnixNano, status, events } = span;
    const value = {
      name,
      traceId: trace,
      spanId: id,
      parentSpanId: around,
      startTimeUnixNano,
      endTimeUnixNano,
      status,
      events,
      attributes,
    };
    // A span with no id gets a made-up one, which must depend on neither the encoding nor the batch.
    const written = { name: textOf(name), traceId: trace, attributes };
    yield { value: id ? value : writtenAs(value, written), isSpan: true, envelope };
  }
}

function logOf(record: JsonObject, resource: Envelope): Exported {
  const attributes = attributesOf(record.attributes);
  const body = anyValueOf(record.body);
  const ts = otlpTime(record.timeUnixNano) ?? otlpTime(record.observedTimeUnixNano);
  const own = ownFieldsOf(attributes);
  const name = textOf(record.eventName) ?? textOf(attributes["event.name"]) ?? "";
  const isEvent =
    name.startsWith("gen_ai.") || textOf(body)?.startsWith("claude_code.") || name.startsWith("claude_code.");
  if (isEvent || isModelCall(attributes) || makesRecord(own)) {
    // The other GenAI events are single messages of a call whose span counts it.
    const isMessage = name.startsWith("gen_ai.") && name !== "gen_ai.client.inference.operation.details";
    const value = {
      name,
      traceId: hexId(record.traceId),
      parentSpanId: hexId(record.spanId),
      startTimeUnixNano: ts,
      attributes: isMessage ? {} : attributes,
    };
    return { value, isSpan: true, envelope: resource };
  }
  const fields = fillFrom(fillFrom(own ?? {}, { trace_id: hexId(record.traceId) }), resource.fields);
  const file = textOf(attributes["log.file.path"] ?? attributes["log.file.name"]);
  // A collector either leaves the line in the body or parses it into the attributes.
  return { value: { ...attributes, message: body }, isSpan: false, envelope: { fields, ts, file } };
}

/** What an OTLP export holds, in JSON or decoded from protobuf. Tempo's exports have older names. */
export function* exportedBy(body: JsonObject): Generator<Exported> {
  yield* spansOf(objectsOf(body.resourceSpans ?? body.batches));
  for (const resource of objectsOf(body.resourceLogs)) {
    const envelope = envelopeOf(resource.resource);
    for (const scope of objectsOf(resource.scopeLogs)) {
      for (const record of objectsOf(scope.logRecords)) yield logOf(record, envelope);
    }
  }
}
