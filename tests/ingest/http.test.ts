import { execFile } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { afterAll, describe, expect, test } from "vitest";
import { CONFIGURATIONS } from "@/lib/sources/configurations";
import { codexModel, codexUsage, csv, genAi, JSON_FORMATS } from "../formats/examples";
import { asProtobuf, logs, span, traces } from "../formats/otlp-exports";
import { T0 } from "../formats/read";
import { COMMAND, INGEST_KEY, ndjson, TestServer } from "../support/server";

const server = await TestServer.start();
const folder = mkdtempSync(join(tmpdir(), "turnlog-send-"));
afterAll(async () => {
  await server.close();
  rmSync(folder, { recursive: true, force: true });
});

const turn = (fields = {}) => ({ ts: T0, model: "m", stop_reason: "stop", output_tokens: 100, ...fields });
const countOf = async (service: string) => (await server.read("truncation", { service })).total.turns;

describe("OTLP", () => {
  const PROTOBUF = "application/x-protobuf";
  const otlp = (signal, body, type = "application/json", more = {}, key = INGEST_KEY) =>
    server.request(`/v1/${signal}`, { method: "POST", key, body, headers: { "content-type": type, ...more } });
  const call = (id, more = {}) => span(T0, { ...genAi({ id: `c${id}`, ts: T0, text: "" }), ...more }, { id });

  test("success is an empty message in the request's encoding, also for nothing and for spans that are no calls", async () => {
    const body = traces([call(1), span(T0, { "http.method": "GET" }, { id: 2 })], { "service.name": "otlp" });
    for (const json of [JSON.stringify(body), "{}", ""]) expect(await (await otlp("traces", json)).text()).toBe("{}");
    const collector = await otlp("traces", gzipSync(asProtobuf("traces", body)), PROTOBUF, {
      "content-encoding": "gzip",
    });
    expect([collector.status, collector.headers.get("content-type"), await collector.text()]).toEqual([
      200,
      PROTOBUF,
      "",
    ]);
    await otlp(
      "logs",
      asProtobuf("logs", logs([{ ts: T0, body: JSON.stringify(turn()) }], { "service.name": "otlp" })),
      PROTOBUF,
    );
    expect(await countOf("otlp")).toBe(2);
  });

  test("bad records are a partial success", async () => {
    const body = traces([call(1), call(2, { "turnlog.billing": "gratis" })]);
    expect(await (await otlp("traces", JSON.stringify(body))).json()).toEqual({
      partialSuccess: { rejectedSpans: "1", errorMessage: expect.stringContaining("billing") },
    });
    const bytes = Buffer.from(await (await otlp("traces", asProtobuf("traces", body), PROTOBUF)).arrayBuffer());
    expect([...bytes.subarray(0, 5)]).toEqual([0x0a, bytes.length - 2, 0x08, 1, 0x12]);
    const answer = await (
      await otlp("logs", JSON.stringify(logs([{ ts: T0, body: '{"stop_reason":"stop"}' }])))
    ).json();
    expect(answer.partialSuccess.rejectedLogRecords).toBe("1");
  });

  test("refusals are a Status in the request's encoding", async () => {
    for (const [signal, body, status, message] of [
      ["traces", '{"resourceSpans":', 400, "not an OTLP export"],
      ["traces", '{"resourceSpans":5}', 400, "not an OTLP export"],
      ["traces", '{"resourceSpans":[{"scopeSpans":[{"spans":{}}]}]}', 400, "not an OTLP export"],
      ["logs", '{"resourceLogs":[5]}', 400, "not an OTLP export"],
      ["metrics", '{"resourceMetrics":[]}', 404, "OTEL_METRICS_EXPORTER=none"],
    ]) {
      const answer = await otlp(signal, body);
      expect([answer.status, await answer.json()], body).toEqual([
        status,
        { message: expect.stringContaining(message) },
      ]);
    }
    for (const [status, answer] of [
      [400, await otlp("traces", Buffer.from([0x0a, 0x7f]), PROTOBUF)],
      [413, await otlp("traces", Buffer.alloc(5e6, "\n\0"), PROTOBUF)],
      [404, await otlp("metrics", "", PROTOBUF)],
      [401, await otlp("logs", "", PROTOBUF, {}, "wrong")],
      [413, await otlp("traces", gzipSync(Buffer.alloc(65 * 2 ** 20)), PROTOBUF)],
    ]) {
      expect([answer.status, answer.headers.get("content-type"), (await answer.text())[0]]).toEqual([
        status,
        PROTOBUF,
        "\x12",
      ]);
    }
  });
});

test("a post is 422 only where something was rejected and nothing accepted", async () => {
  const statusOf = async (...lines) => (await server.post(ndjson(lines), "service=statuses")).status;
  expect([
    await statusOf(turn(), turn({ model: null })),
    await statusOf({ msg: "hi" }),
    await statusOf(),
    await statusOf({ msg: "hi" }, turn({ model: null })),
  ]).toEqual([200, 200, 200, 422]);
});

test("what earlier lines said, mappings and the Sources figures outlast a restart", async () => {
  const block = (uuid) => ({ ...JSON_FORMATS["Claude Code"]({ id: "a", ts: T0, text: "Hello" }), uuid });
  await server.write("PUT", "mappings", { service: "agents", rules: [{ from: "llm", to: "model" }] });
  await server.post(ndjson([codexModel(T0, "codex"), block("1")]), "service=agents");
  await server.restart();
  await server.post(
    ndjson([codexUsage(T0 + 1, 1), block("1"), block("2"), { ts: T0 + 2, llm: "mapped", output_tokens: 1 }]),
    "service=agents",
  );
  expect((await server.read("turns", { service: "agents" })).turns).toMatchObject([
    { model: "mapped" },
    { model: "codex" },
    { text_length: 10 },
  ]);
  expect((await server.read("sources", { service: "agents" })).sources).toMatchObject([
    { accepted: 5, skipped: 1, rules: [{ from: "llm" }] },
  ]);
});

test("a preview stores nothing", async () => {
  expect(
    await server.write("POST", "sources/preview", { text: JSON.stringify(turn()), service: "tried" }),
  ).toMatchObject({ accepted: 1 });
  expect([await countOf("tried"), (await server.read("sources", { service: "tried" })).sources]).toEqual([0, []]);
});

describe("turnlog send", () => {
  function run(program: string, args: string[], { input = "", key = INGEST_KEY } = {}) {
    const env = { ...process.env, TURNLOG_URL: server.url, TURNLOG_KEY: key };
    return new Promise<{ code: number; output: string }>((resolve) => {
      const child = execFile(program, args, { env, cwd: folder }, (error, stdout, stderr) =>
        resolve({ code: error?.code ?? 0, output: stderr + stdout }),
      );
      child.stdin.on("error", () => undefined).end(input);
    });
  }
  const send = (args: string[], options?) => run(process.execPath, [COMMAND, "send", ...args], options);

  test("backfills a folder of all kinds of files, names each bad line, and counts once when run again", async () => {
    mkdirSync(join(folder, "logs/old"), { recursive: true });
    const many = Array.from({ length: 12_000 }, (_, n) =>
      turn({ ts: T0 + 1000 * Math.floor(n / 7), note: "x".repeat(300) }),
    );
    writeFileSync(join(folder, "logs/old/app.log.1.gz"), gzipSync(ndjson(many)));
    writeFileSync(
      join(folder, "logs/app.log"),
      `started\n${ndjson([turn({ id: "a" }), turn({ output_tokens: "many" })])}\n{"cut":`,
    );
    writeFileSync(join(folder, "logs/export.csv"), `Title\n${csv([turn({ id: "b" }), turn({ id: "c" })], ";")}`);
    writeFileSync(join(folder, "logs/dump.json"), JSON.stringify([turn({ id: "d" })], null, 2));
    writeFileSync(join(folder, "logs/picture.png"), "\0");
    const { code, output } = await send(["--service", "it's", "--set", "billing=free", "logs"]);
    expect(output).toContain('logs/app.log:3: output_tokens: expected a whole number, got "many"');
    expect(output).toContain("logs/app.log:4: not valid JSON");
    expect(output).toContain("passed over 1 file");
    expect(output).toContain("12,004 accepted, 1 skipped, 2 rejected, from 4 files");
    expect(code).toBe(0);

    const offered = CONFIGURATIONS.find(({ id }) => id === "send").write({
      baseUrl: server.url,
      key: INGEST_KEY,
      service: "it's",
      file: "--set billing=free logs",
    });
    expect(
      (await run("sh", ["-c", offered.replace("turnlog send", `'${process.execPath}' '${COMMAND}' send`)])).code,
    ).toBe(0);
    expect((await server.read("cost", { service: "it's" })).total).toMatchObject({
      turns: 12_004,
      free: { turns: 12_004 },
    });
  });

  test("reads standard input, and waits for a server that is away", async () => {
    await server.stop();
    const sending = send(["--service", "patient", "--retries", "10"], { input: ndjson([turn()]) });
    await expect
      .poll(async () => (await send(["--retries", "0"], { input: "x" })).output, { timeout: 30_000 })
      .toContain("Is Turnlog running");
    await server.restart();
    expect(await sending).toMatchObject({ code: 0, output: expect.stringContaining("Trying again") });
    expect(await countOf("patient")).toBe(1);
  });

  test.each([
    [[], { input: "only prose" }, "No line held a record"],
    [["missing.log"], {}, "no such file or folder"],
    [[], { input: "x", key: "wrong-key" }, "401: That key is not known"],
    [["--set", "billing=gratis"], { input: "x" }, "400: billing"],
  ])("fails with the cause for %j %j", async (args, options, cause) => {
    expect(await send(args, options)).toEqual({ code: 1, output: expect.stringContaining(cause) });
  });
});
