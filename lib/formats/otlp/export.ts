import { Failure } from "@/lib/failure";
import { MOST_ANCESTORS } from "@/lib/records/spans/trace";
import { isJsonObject, type JsonObject } from "@/lib/records/types";
import { writtenAs } from "../as-written";
import type { Envelope } from "../envelope";
import { objectOf, objectsOf, textOf } from "../json";
import { attributesOf, hexId, readResource } from "./attributes";
import { readLogRecords } from "./log-records";
import { hasUsage, isModelCall } from "./span-kinds";
import { withSurroundings } from "./span-shapes";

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

interface ListedSpan {
  span: JsonObject;
  attributes: JsonObject;
  envelope: Envelope;
  scope: string | undefined;
  trace: string | undefined;
  id: string | undefined;
  parent: string | undefined;
  /** Its parent, if that is in the same export. */
  outer: ListedSpan | undefined;
}

function listSpans(resources: JsonObject[]): ListedSpan[] {
  const listed: ListedSpan[] = [];
  for (const resource of resources) {
    let envelope: Envelope | undefined;
    for (const scoped of objectsOf(resource.scopeSpans ?? resource.instrumentationLibrarySpans)) {
      const scope = textOf(objectOf(scoped.scope ?? scoped.instrumentationLibrary).name);
      for (const span of objectsOf(scoped.spans)) {
        if (listed.length === MOST_SPANS) {
          throw new Failure(413, `An export has over ${MOST_SPANS.toLocaleString("en")} spans. Send smaller batches.`);
        }
        envelope ??= { fields: readResource(resource.resource) };
        listed.push({
          span,
          attributes: attributesOf(span.attributes),
          envelope,
          scope,
          trace: hexId(span.traceId),
          id: hexId(span.spanId),
          parent: hexId(span.parentSpanId),
          outer: undefined,
        });
      }
    }
  }
  for (const spans of Map.groupBy(listed, ({ trace }) => trace).values()) {
    if (spans.length === 1) continue;
    const byId = new Map(spans.map((each) => [each.id, each]));
    for (const each of spans) if (each.parent !== undefined) each.outer = byId.get(each.parent);
  }
  return listed;
}

/** The AI SDK is told for each function whether to record its replies. */
const nameFunction = ({ attributes }: ListedSpan): unknown => attributes["ai.telemetry.functionId"];

/** Gives each span with what the others say about it. Spans that are no calls are not stored, so only here do they link. */
function* readSpans(resources: JsonObject[]): Generator<Exported> {
  const all = listSpans(resources);
  const aboveCounted = new Set<ListedSpan>();
  for (const each of all) {
    let above = each.outer;
    if (!above || aboveCounted.has(above) || !isModelCall(each.attributes) || !hasUsage(each.attributes)) continue;
    for (; above && !aboveCounted.has(above); above = above.outer) aboveCounted.add(above);
  }
  const recording = new Set(all.filter(({ attributes }) => attributes["ai.response.text"]).map(nameFunction));

  for (const each of all) {
    const { span, attributes, envelope, scope, trace, id, parent } = each;
    const above: string[] = [];
    for (let next: ListedSpan | undefined = each; next && above.length < MOST_ANCESTORS; next = next.outer) {
      above.push(next.parent ?? "");
    }
    const { name, startTimeUnixNano, endTimeUnixNano, status, events } = span;
    const line = withSurroundings(
      {
        name,
        traceId: trace,
        spanId: id,
        parentSpanId: parent,
        startTimeUnixNano,
        endTimeUnixNano,
        status,
        events,
        attributes,
      },
      { scope, above, hasCountedCalls: aboveCounted.has(each), recordsContent: recording.has(nameFunction(each)) },
    );
    // A span with no id gets a made-up one, which must depend on neither the encoding nor the batch.
    yield {
      value: id ? line : writtenAs(line, { name: textOf(name), traceId: trace, attributes }),
      isSpan: true,
      envelope,
    };
  }
}

/** What an OTLP export holds, in JSON or decoded from protobuf. Tempo's exports have older names. */
export function* exportedBy(body: JsonObject): Generator<Exported> {
  yield* readSpans(objectsOf(body.resourceSpans ?? body.batches));
  for (const resource of objectsOf(body.resourceLogs)) {
    const envelope = { fields: readResource(resource.resource) };
    for (const scoped of objectsOf(resource.scopeLogs)) yield* readLogRecords(scoped, envelope);
  }
}
