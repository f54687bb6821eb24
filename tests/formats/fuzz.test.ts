import { deflateSync, gzipSync } from "node:zlib";
import * as fc from "fast-check";
import snappy from "snappyjs";
import { expect, test } from "vitest";
import { isFailure } from "@/lib/failure";
import { Unwrapper } from "@/lib/formats/entries";
import { decodeExport } from "@/lib/formats/otlp/protobuf";
import { decompressed, UnreadableBody } from "@/lib/ingest/decompress";
import { ZSTD_SAMPLE } from "../ingest/zstd-sample";
import * as agents from "./agent-lines";
import * as examples from "./examples";
import * as otlp from "./otlp-exports";
import { read, T0 } from "./read";

/** `FUZZ=100 npx vitest run tests/formats/fuzz` goes a hundred times as far. */
const settings = (numRuns: number) => ({ seed: 5, numRuns: numRuns * Number(process.env.FUZZ ?? 1) });

const call = { id: "call-1", ts: T0, text: "PRIVATE words here" };
const turn = examples.native(call);
const spans = otlp.traces(
  [
    otlp.span(T0, examples.genAi(call), { id: 2, parent: 1 }),
    otlp.span(T0, { "ai.operationId": "a.doStream", "ai.model.id": "m", "ai.usage.inputTokens": 1 }),
  ],
  { "service.name": "s" },
);
const reply = agents.claudeMessage("msg_1", [1, 2, 3, 4]);
const SEEDS: Record<string, unknown> = {
  ...Object.fromEntries(Object.entries(examples.JSON_FORMATS).map(([name, write]) => [name, write(call)])),
  native: { ...turn, error: { message: "x" }, tags: { a: "b" } },
  envelope: {
    date: T0 / 1000,
    log: JSON.stringify(turn),
    host: { name: "h" },
    kubernetes: { pod_name: "p", labels: { app: "a" } },
  },
  Codex: [
    { type: "session_meta", payload: { id: "s", forked_from_id: "f" } },
    examples.codexModel(T0),
    examples.codexUsage(T0, 1),
  ],
  "Codex with records": agents.compactedRollout(T0),
  pi: [agents.piHeader(T0, "s", "p"), agents.piReply(T0, "a"), agents.piCompaction(T0)],
  "Gemini CLI": { ...agents.geminiHeader(T0), messages: [agents.geminiReply(T0, "g", { toolCalls: [{}] })] },
  "Claude Code's print mode": [
    agents.streamEvent({ type: "message_start", message: reply }),
    agents.printedReply(reply, { forkedFrom: { sessionId: "s", messageUuid: "u" } }),
    agents.streamEvent({ type: "message_delta", delta: { stop_reason: "end_turn" }, usage: reply.usage }),
    { type: "progress", data: { message: agents.transcriptReply(T0, reply) } },
    agents.claudeResult("r", [1, 2, 3, 4], { m: [1, 2, 3, 4] }),
  ],
  "ainovel-cli's log": {
    module: "context",
    session: "s",
    msg: "w 上下文 1% (1/2)",
    role: "w",
    window: 9000,
    agent: "w",
  },
  "OTLP traces": spans,
  "OTLP logs": otlp.logs([
    { ts: T0, body: turn },
    { ts: T0, attributes: examples.genAi(call), spanId: "01" },
  ]),
  "SDK span": {
    name: "chat",
    spanContext: { traceId: "ab", spanId: "cd" },
    startTime: [T0 / 1000, 0],
    attributes: { ...examples.genAi(call), "turnlog.tags": "{}" },
    events: [{ name: "exception" }],
  },
};

const awkward = fc.oneof(
  fc.constantFrom(
    null,
    "",
    "__proto__",
    "constructor",
    -1,
    1e300,
    0.5,
    true,
    [],
    [null],
    [[]],
    {},
    [{}],
    { toString: 1, valueOf: 1 },
    [{ toString: 1, valueOf: 1 }],
    { low: 0.5, high: 1e30 },
    "\ud800",
    '{"a":',
  ),
  fc.jsonValue({ maxDepth: 2 }),
);

function placesIn(value): [holder: object, key: string][] {
  if (typeof value !== "object" || value === null) return [];
  return Object.keys(value).flatMap((key) => [[value, key], ...placesIn(value[key])]);
}

function expectStorable({ lines }) {
  for (const record of lines.flatMap(({ records }) => records)) {
    for (const [field, value] of Object.entries(record)) {
      if (/_tokens$|_length$|_calls$|_window$|_ms$/.test(field))
        expect(Number.isInteger(value) && value >= 0 && value < 2 ** 31, field).toBe(true);
      else if (field !== "tags") expect(["string", "number"], field).toContain(typeof value);
    }
  }
  expect(JSON.stringify(lines)).not.toContain("PRIVATE words");
}

test.each(Object.keys(SEEDS))("%s with any values swapped in is read without a crash or a bad record", async (name) => {
  const rules = [
    { from: "usage.out", to: "output_tokens" },
    { from: "model", equals: "x", to: "tag.a" },
  ];
  await fc.assert(
    fc.property(fc.array(fc.tuple(fc.nat(), awkward), { minLength: 1, maxLength: 3 }), async (changes) => {
      const line = structuredClone(SEEDS[name]);
      const places = placesIn(line);
      for (const [where, value] of changes) {
        const [holder, key] = places[where % places.length];
        holder[key] = value;
      }
      expectStorable(await read(line, { rules }));
    }),
    settings(150),
  );
});

const edits = <Piece>(piece: fc.Arbitrary<Piece>) =>
  fc.array(fc.tuple(fc.nat(), fc.nat(4), piece), { minLength: 1, maxLength: 5 });

test.each([
  ["NDJSON", `${JSON.stringify(turn)}\n${JSON.stringify(turn)}${JSON.stringify(turn)}`],
  ["a document", JSON.stringify({ logs: [turn, turn] }, null, 1)],
  ["logfmt", `2026-01-01 10:00:00 ${examples.logfmt({ ...turn, msg: 'a "b"' })}`],
  ["Hermes's log", "2026-10-15 09:41:23,517 INFO API call #3: model=m provider=p in=1 out=5 total=6 latency=1.2s"],
  ["CSV", examples.csv([turn, { ...turn, ts: "1.2.2026 1:05 PM", route: '"a\n""b"""' }], ";")],
])("%s with any text spliced in is read without a crash or a bad record", async (_name, seed) => {
  const piece = fc.oneof(fc.constantFrom(...'"\\{}[],;:=\n\r\t \0.'), fc.string({ unit: "binary", maxLength: 3 }));
  await fc.assert(
    fc.property(edits(piece), async (changes) => {
      let text = seed;
      for (const [at, cut, added] of changes)
        text = text.slice(0, at % text.length) + added + text.slice((at % text.length) + cut);
      expectStorable(await read(text));
    }),
    settings(400),
  );
});

function damaged(seed: Uint8Array) {
  return edits(fc.nat(255)).map((changes) => {
    const bytes = [...seed];
    for (const [at, cut, byte] of changes) bytes.splice(at % bytes.length, cut % 2, byte);
    return Uint8Array.from(bytes);
  });
}

test.each([
  ["gzip", gzipSync(JSON.stringify(turn))],
  ["deflate", deflateSync(JSON.stringify(turn))],
  ["snappy", snappy.compress(Buffer.from(JSON.stringify([turn, turn])))],
  ["zstd", ZSTD_SAMPLE.bytes],
])("damaged %s is read as far as it goes, or refused with a reason", async (encoding, seed) => {
  await fc.assert(
    fc.property(damaged(seed), async (bytes) => {
      async function* body() {
        yield bytes;
      }
      try {
        for await (const chunk of decompressed(body(), encoding)) expect(chunk.length).toBeLessThanOrEqual(2 ** 26);
      } catch (error) {
        expect(error instanceof UnreadableBody || (isFailure(error) && error.status === 413)).toBe(true);
      }
    }),
    settings(150),
  );
});

test("damaged protobuf that still decodes is read without a crash", async () => {
  let decoded = 0;
  await fc.assert(
    fc.property(damaged(otlp.asProtobuf("traces", spans)), (bytes) => {
      let body: object;
      try {
        body = decodeExport("traces", Buffer.from(bytes));
      } catch {
        return;
      }
      decoded++;
      for (const { format, line } of new Unwrapper().entriesOfExport(body)) format.read(line);
    }),
    settings(600),
  );
  expect(decoded).toBeGreaterThan(20);
});

test("a line nested too deeply to hash costs only itself", async () => {
  const deep = `{"ts":${T0},"model":"m","stop_reason":"stop","x":${"[".repeat(100_000)}${"]".repeat(100_000)}}`;
  expect(await read(`${deep}\n${JSON.stringify(turn)}`)).toMatchObject({ accepted: 1, rejected: 1 });
});
