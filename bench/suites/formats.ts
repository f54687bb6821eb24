import { randomUUID } from "node:crypto";
import { deflateSync, gzipSync, zstdCompressSync } from "node:zlib";
import snappy from "snappyjs";
import { HOUR, iso } from "@/lib/time/units";
import * as examples from "@/tests/formats/examples";
import * as otlp from "@/tests/formats/otlp-exports";
import { INGEST_KEY, ndjson, type TestServer } from "@/tests/support/server";
import { secondsOf } from "../measure";
import { report } from "../report";
import type { Bench } from "../suite";
import { measureParsing } from "./ingest";

const BATCH = 1000;
const BATCHES = 40;
const WARM_UP_BATCHES = 8;
const CONNECTIONS = 4;
const TEXT = "A reply of ordinary size runs to a few sentences. ".repeat(12).trim();

type Call = examples.Call & { nth: number };

interface Shape {
  write(calls: Call[]): string | Uint8Array;
  path?: string;
  headers?: Record<string, string>;
}

const lines = (write: (call: Call) => object): Shape => ({ write: (calls) => ndjson(calls.map(write)) });
const nativeLines = (calls: Call[]): Buffer => Buffer.from(ndjson(calls.map(examples.native)));
const line = (call: Call): string => JSON.stringify(examples.native(call));
const spansOf = (calls: Call[]): object =>
  otlp.traces(calls.map((call) => otlp.span(call.ts, examples.genAi(call), { trace: call.nth, id: 2, parent: 1 })));
const logsOf = (calls: Call[]): object => otlp.logs(calls.map((call) => ({ ts: call.ts, body: line(call) })));
const PROTOBUF = { "content-type": "application/x-protobuf" };

const SHAPES: Record<string, Shape> = {
  "JSON array": { write: (calls) => JSON.stringify(calls.map(examples.native)) },
  "JSON objects run together": { write: (calls) => calls.map(line).join("") },
  "NDJSON, gzip": { write: (calls) => gzipSync(nativeLines(calls)) },
  "NDJSON, deflate": { write: (calls) => deflateSync(nativeLines(calls)) },
  "NDJSON, snappy": {
    write: (calls) => snappy.compress(nativeLines(calls)),
    headers: { "content-encoding": "snappy" },
  },
  "NDJSON, zstd": { write: (calls) => zstdCompressSync(nativeLines(calls)) },
  "NDJSON with no ids": lines((call) => ({ ...examples.native(call), id: undefined })),
  "NDJSON with no times": lines((call) => ({ ...examples.native(call), ts: undefined })),
  "Fluent Bit's envelope, on Kubernetes": lines((call) => ({
    date: call.ts / 1000,
    log: line(call),
    kubernetes: { pod_name: "chat-1", namespace_name: "prod", labels: { app: "chat" } },
  })),
  logfmt: { write: (calls) => calls.map((call) => examples.logfmt(examples.native(call))).join("\n") },
  CSV: { write: (calls) => examples.csv(calls.map(examples.native)) },
  Mapped: lines(({ id, ts }) => ({ id, ts, llm: "model-1", why: "length", usage: { out: 50 }, plan: "trial" })),
  ...Object.fromEntries(Object.entries(examples.JSON_FORMATS).map(([name, write]) => [name, lines(write)])),
  Codex: {
    write: (calls) => ndjson(calls.flatMap(({ ts, nth }) => [examples.codexModel(ts), examples.codexUsage(ts, nth)])),
  },
  "ainovel-cli's text log (readings)": {
    write: (calls) =>
      calls
        .map(
          ({ ts, nth }) =>
            `time=${iso(ts)} level=INFO msg="writer 上下文 18% (${nth}/200000) 策略: " session=s1 module=context agent=writer`,
        )
        .join("\n"),
  },
  "OTLP traces, JSON": { path: "/v1/traces", write: (calls) => JSON.stringify(spansOf(calls)) },
  "OTLP traces, protobuf": {
    path: "/v1/traces",
    headers: PROTOBUF,
    write: (calls) => otlp.asProtobuf("traces", spansOf(calls)),
  },
  "OTLP logs, protobuf": {
    path: "/v1/logs",
    headers: PROTOBUF,
    write: (calls) => otlp.asProtobuf("logs", logsOf(calls)),
  },
};

async function postEach(
  server: TestServer,
  service: string,
  shape: Shape,
  bodies: Buffer<ArrayBuffer>[],
): Promise<void> {
  const path = `${shape.path ?? "/api/v1/turns"}?${new URLSearchParams({ service })}`;
  const queue = bodies.values();
  const sender = async (): Promise<void> => {
    for (const body of queue) {
      const response = await server.request(path, { method: "POST", key: INGEST_KEY, body, headers: shape.headers });
      const answer = await response.text();
      if (!response.ok) throw new Error(`${service} was answered ${response.status}: ${answer}`);
    }
  };
  await Promise.all(Array.from({ length: CONNECTIONS }, sender));
}

/** All formats go to one server, so that those which look up earlier lines do so among a million turns of the same day. */
export async function run(bench: Bench): Promise<void> {
  const parsing = await measureParsing();
  const server = await bench.emptyServer();
  const rules = [
    { from: "llm", to: "model" },
    { from: "why", to: "stop_reason" },
    { from: "usage.out", to: "output_tokens" },
    { from: "plan", equals: "trial", to: "billing", value: "free" },
  ];
  await server.write("PUT", "mappings", { service: "Mapped", rules });
  // For example, FORMATS=OTLP runs only those.
  const only = new RegExp(process.env.FORMATS ?? "");
  for (const [service, shape] of Object.entries(SHAPES).filter(([name]) => only.test(name))) {
    const start = Date.now() - HOUR;
    const bodies = Array.from({ length: WARM_UP_BATCHES + BATCHES }, (_, batch) => {
      const nths = Array.from({ length: BATCH }, (_, index) => batch * BATCH + index + 1);
      const body = shape.write(nths.map((nth) => ({ nth, id: randomUUID(), ts: start + nth, text: TEXT })));
      return Buffer.from(body);
    });
    await postEach(server, service, shape, bodies.splice(0, WARM_UP_BATCHES));
    const seconds = await secondsOf(() => postEach(server, service, shape, bodies));

    const { rows } = await server.read("windows", { service });
    const stored = rows.reduce((sum: number, row: { turns: number }) => sum + row.turns, 0);
    if (stored !== (WARM_UP_BATCHES + BATCHES) * BATCH) throw new Error(`${stored} turns of ${service} were stored`);
    const size = `${Math.round((bodies[0]?.length ?? 0) / BATCH)} bytes a turn`;
    report(service, (BATCHES * BATCH) / seconds, "turns/s", { atLeast: Math.round(parsing / 20) }, size);
  }
}
