import { authorize } from "@/lib/auth/authorize";
import type { Caller } from "@/lib/auth/roles";
import { Failure } from "@/lib/failure";
import { hasTooManyValues } from "@/lib/formats/json-scan";
import { isOtlpExport } from "@/lib/formats/otlp/export";
import { decodeExport, encodeAnswer, type Signal } from "@/lib/formats/otlp/protobuf";
import { decompressed, UnreadableBody } from "@/lib/ingest/decompress";
import type { Frame } from "@/lib/ingest/framer";
import { ingestFrames } from "@/lib/ingest/ingest";
import { HeldBytes, TOO_MANY_VALUES, wholeOf } from "@/lib/ingest/limits";
import type { IngestReport } from "@/lib/ingest/report";
import { countedIngest } from "@/lib/metrics/ingest-counts";
import { isJsonObject, type JsonObject } from "@/lib/records/types";
import { sourcesOf } from "@/lib/sources/for-ingest";
import { inLane } from "@/lib/store/lanes";
import { bodyOf } from "./post-records";
import { failureOf, headersFor, type OpenCall } from "./route";

const REJECTED = { traces: "rejectedSpans", logs: "rejectedLogRecords" } as const;
const ERRORS_NAMED = 3;

function parseExport(bytes: Buffer): unknown {
  const text = new TextDecoder().decode(bytes);
  return hasTooManyValues(text) ? undefined : JSON.parse(text);
}

/** The lists that each part of an export may have. */
const LISTS_WITHIN: Readonly<Record<string, readonly string[]>> = {
  export: ["resourceSpans", "resourceLogs"],
  resourceSpans: ["scopeSpans"],
  scopeSpans: ["spans"],
  resourceLogs: ["scopeLogs"],
  scopeLogs: ["logRecords"],
};

/** Whether those are lists of objects. Anything else would be read as empty, and acknowledged. */
function hasLists(part: JsonObject, name = "export"): boolean {
  return (LISTS_WITHIN[name] ?? []).every((inner) => {
    const list = part[inner] ?? [];
    return Array.isArray(list) && list.every((item) => isJsonObject(item) && hasLists(item, inner));
  });
}

function exportOf(signal: Signal, bytes: Buffer, isJson: boolean): JsonObject {
  if (bytes.length === 0) return {};
  let body: unknown = null;
  try {
    body = isJson ? parseExport(bytes) : decodeExport(signal, bytes);
  } catch {
    // The parser's own message would quote the body, which may hold a prompt.
  }
  if (isJsonObject(body) && hasLists(body)) return body;
  if (body === undefined) throw new Failure(413, `The export has ${TOO_MANY_VALUES}.`);
  throw new Failure(400, `The body is not an OTLP export of ${signal} in ${isJson ? "JSON" : "protobuf"}.`);
}

/** Spans that are simply not model calls are no problem, and a collector would log each mention of them. */
function problemsOf({ errors, warnings }: IngestReport): string {
  const reasons = new Set(errors.map(({ field, message }) => (field ? `${field}: ${message}` : message)));
  return [...[...reasons].slice(0, ERRORS_NAMED), ...warnings].join("; ");
}

function protobufAnswer(bytes: Uint8Array, status = 200, headers: Record<string, string> = {}): Response {
  return new Response(new Uint8Array(bytes), {
    status,
    headers: { ...headers, "content-type": "application/x-protobuf" },
  });
}

async function ingestExport(
  signal: Signal,
  isJson: boolean,
  { app, request, query }: OpenCall<unknown>,
  caller: Caller,
): Promise<IngestReport> {
  const held = new HeldBytes();
  try {
    const chunks = decompressed(bodyOf(request), request.headers.get("content-encoding") ?? "");
    const bytes = await wholeOf(chunks, held);
    const frames = (warn: (message: string) => void): Frame[][] => {
      const value = exportOf(signal, bytes, isJson);
      if (isOtlpExport(value)) return [[{ kind: "json", line: 1, value }]];
      if (Object.keys(value).length > 0) warn("the body has no resourceSpans or resourceLogs");
      return [];
    };
    return await ingestFrames(app.store, frames, query, await sourcesOf(app, caller));
  } catch (error) {
    throw error instanceof UnreadableBody ? new Failure(400, error.message) : error;
  } finally {
    held.set(0);
  }
}

function isInJson(request: Request): boolean {
  return !/protobuf|octet-stream/i.test(request.headers.get("content-type") ?? "");
}

function statusAnswer({ app, request }: OpenCall<unknown>, error: unknown): Response {
  const failure = failureOf(app, error);
  const { status, message } = failure;
  const headers = headersFor(failure);
  if (isInJson(request)) return Response.json({ message }, { status, headers });
  return protobufAnswer(encodeAnswer("Status", { message }), status, headers);
}

/** An SDK that is given only a base endpoint sends its metrics too. It does not retry a 404. */
export async function refuseMetrics(call: OpenCall<unknown>): Promise<Response> {
  const refusal = new Failure(404, "Turnlog takes traces and logs, but no metrics. Set OTEL_METRICS_EXPORTER=none.");
  return authorize(call.app, call.request, "ingest").then(
    () => statusAnswer(call, refusal),
    (error: unknown) => statusAnswer(call, error),
  );
}

/** OTLP/HTTP. Every answer, a refusal too, is in the encoding of the request. */
export async function postOtlp(signal: Signal, call: OpenCall<unknown>): Promise<Response> {
  const { app, request } = call;
  const isJson = isInJson(request);
  try {
    const caller = await authorize(app, request, "ingest");
    const report = await countedIngest(app, () => inLane("ingest", () => ingestExport(signal, isJson, call, caller)));
    const { rejected } = report;
    const errorMessage = problemsOf(report);
    if (isJson)
      return Response.json(
        errorMessage ? { partialSuccess: { [REJECTED[signal]]: String(rejected), errorMessage } } : {},
      );
    return protobufAnswer(encodeAnswer("Response", errorMessage ? { partialSuccess: { rejected, errorMessage } } : {}));
  } catch (error) {
    return statusAnswer(call, error);
  }
}
