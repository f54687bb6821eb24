import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { context, trace } from "@opentelemetry/api";
import { OTLPTraceExporter as JsonExporter } from "@opentelemetry/exporter-trace-otlp-http";
import { OTLPTraceExporter as ProtobufExporter } from "@opentelemetry/exporter-trace-otlp-proto";
import { BatchSpanProcessor, TracerProvider } from "@opentelemetry/sdk-trace";
import { afterAll, expect, test, vi } from "vitest";
import winston from "winston";
import { CONFIGURATIONS } from "@/lib/sources/configurations";
import { genAi } from "../formats/examples";
import { T0 } from "../formats/read";
import { INGEST_KEY, ndjson, ROOT, TestServer } from "../support/server";

const server = await TestServer.start();
const folder = mkdtempSync(join(tmpdir(), "turnlog-senders-"));
const children: ChildProcess[] = [];

afterAll(async () => {
  for (const child of children) if (child.exitCode === null && child.pid) process.kill(-child.pid, "SIGKILL");
  await server.close();
  rmSync(folder, { recursive: true, force: true });
});

const logFile = join(folder, "turns.log");
/** The very text that the Sources page offers. */
const configurationOf = (id: string, service = id) =>
  CONFIGURATIONS.find((each) => each.id === id).write({ baseUrl: server.url, key: INGEST_KEY, service, file: logFile });

/** Turn `n` has `n` output tokens, so that a loss cannot hide behind a double. */
const turns = (from: number, to: number) =>
  Array.from({ length: to - from }, (_, n) => ({
    id: `t${from + n}`,
    ts: T0 + from + n,
    model: "m",
    stop_reason: "stop",
    output_tokens: from + n,
  }));

async function expectStored(service: string, count: number) {
  const outputs = async () =>
    (await server.read("turns", { service, limit: "10000" })).turns
      .map((turn) => turn.output_tokens)
      .sort((a, b) => a - b);
  await expect.poll(outputs, { timeout: 60_000, interval: 300 }).toEqual(Array.from({ length: count }, (_, n) => n));
}

async function start(program: string, args: string[]) {
  const child = spawn(program, args, { cwd: ROOT, detached: true, stdio: ["pipe", "ignore", "ignore"] });
  children.push(child);
  await once(child, "spawn");
  return child;
}

function otelSender(Exporter, service: string) {
  for (const line of configurationOf("otel-sdk", service).split("\n"))
    vi.stubEnv(line.slice(0, line.indexOf("=")), line.slice(line.indexOf("=") + 1));
  const exporter = new Exporter();
  vi.unstubAllEnvs();
  // The exporter retries for ten seconds. A start on a busy machine can take longer, and then it is asked again.
  const exportUntilTaken = (spans, done) =>
    exporter.export(spans, (result) =>
      result.error?.code === "ECONNREFUSED" ? exportUntilTaken(spans, done) : done(result),
    );
  const processor = new BatchSpanProcessor({
    exporter: { export: exportUntilTaken, shutdown: () => exporter.shutdown() },
    exportTimeoutMillis: 90_000,
  });
  const tracer = new TracerProvider({ spanProcessors: [processor] }).getTracer("test");
  return (from: number, to: number) => {
    for (const { id, ts, output_tokens } of turns(from, to)) {
      const usage = {
        ...genAi({ id, ts, text: "" }),
        "gen_ai.usage.output_tokens": output_tokens,
        "gen_ai.usage.reasoning.output_tokens": 0,
        "turnlog.service": service,
      };
      const agent = tracer.startSpan("agent", {
        attributes: { ...usage, "gen_ai.operation.name": "invoke_agent", "turnlog.service": undefined },
      });
      tracer.startSpan("chat", { attributes: usage }, trace.setSpan(context.active(), agent)).end();
      agent.end();
    }
    return processor.forceFlush();
  };
}

test("syslog-ng, pino-http-send and both OpenTelemetry exporters lose and double nothing through a crash", async () => {
  writeFileSync(logFile, "");
  writeFileSync(
    join(folder, "conf"),
    `@version: current\noptions { use-dns(no); dns-cache(no); };\n${configurationOf("syslog-ng")}`,
  );
  const state = Object.entries({ f: "conf", R: "persist", p: "pid", c: "control" }).flatMap(([flag, name]) => [
    `-${flag}`,
    join(folder, name),
  ]);
  await start("/usr/sbin/syslog-ng", ["-F", "--no-caps", ...state]);
  const pino = await start("sh", [
    "-c",
    configurationOf("pino").replace("node app.js | npx ", "exec node_modules/.bin/"),
  ]);
  const otel = { json: otelSender(JsonExporter, "json"), protobuf: otelSender(ProtobufExporter, "protobuf") };

  function sendAll(from: number, to: number) {
    appendFileSync(
      logFile,
      `${ndjson(turns(from, to).map((turn) => (turn.id === "t7" ? { ...turn, prompt: "x".repeat(100_000) } : turn)))}\nan ordinary line\n`,
    );
    pino.stdin.write(
      `${ndjson(turns(from, to).map((turn) => ({ level: 30, time: turn.ts, msg: "turn", ...turn })))}\n`,
    );
    return Promise.all(Object.values(otel).map((send) => send(from, to)));
  }
  const services = ["syslog-ng", "pino", "json", "protobuf"];

  await sendAll(0, 200);
  for (const service of services) await expectStored(service, 200);

  // The crash comes while batches are in flight, and more are written while the server is away.
  const inFlight = sendAll(200, 400);
  await sleep(50);
  await server.stop("SIGKILL");
  const whileAway = sendAll(400, 600);
  await server.restart();
  await Promise.all([inFlight, whileAway, sendAll(600, 650)]);
  for (const service of services) await expectStored(service, 650);
});

test("winston's transport delivers while the server is up", async () => {
  const logger = winston.createLogger();
  new Function("logger", "winston", configurationOf("winston"))(logger, winston);
  for (const turn of turns(0, 20)) logger.info("turn done", turn);
  for (const turn of turns(20, 25)) logger.info(turn);
  await expectStored("winston", 25);
});
