import * as fc from "fast-check";
import { afterAll, expect, test } from "vitest";
import { anyValueOf } from "@/lib/formats/otlp/attributes";
import { decodeExport } from "@/lib/formats/otlp/protobuf";
import { TestServer } from "../support/server";
import { asProtobuf, postExport, span, storedTurns, traces } from "./otlp-exports";
import { T0 } from "./read";

// A server for each encoding, so that both get the very same export and may give the very same ids.
const [json, binary] = await Promise.all([TestServer.start(), TestServer.start()]);
afterAll(() => Promise.all([json.close(), binary.close()]));

async function storedBy(server, body, service) {
  await postExport(server, body, service, server === binary);
  return storedTurns(server, service);
}

const text = (value) => value.map((stringValue) => ({ stringValue }));
const words = (...choices) => text(fc.constantFrom(...choices));
const list = (item) =>
  fc.array(item, { maxLength: 3 }).map((values) => ({ arrayValue: values.length ? { values } : {} }));
const pairsOf = (object) => Object.entries(object).map(([key, value]) => ({ key, value }));
const count = fc.oneof(
  fc.nat(3000).map((number) => ({ intValue: String(number) })),
  fc.nat(3000).map((intValue) => ({ intValue })),
  fc.constantFrom({ intValue: "0" }, { doubleValue: 7 }, { doubleValue: "NaN" }, { doubleValue: null }, {}),
);
const { any } = fc.letrec((tie) => ({
  any: fc.oneof(
    { maxDepth: 2 },
    count,
    text(fc.string({ unit: "grapheme", maxLength: 5 })),
    fc.boolean().map((boolValue) => ({ boolValue })),
    fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n).map((number) => ({ intValue: String(number) })),
    fc.double().map((number) => ({ doubleValue: Number.isFinite(number) ? number : String(number) })),
    fc.uint8Array({ maxLength: 6 }).map((bytes) => ({ bytesValue: Buffer.from(bytes).toString("base64") })),
    list(tie("any")),
    fc
      .dictionary(fc.constantFrom("a", "b", "__proto__", ""), tie("any"))
      .map((object) => ({ kvlistValue: { values: pairsOf(object) } })),
  ),
}));
const reason = words("stop", "length", "tool_calls", "");
const dollars = fc.nat(999).map((cents) => ({ doubleValue: cents / 100 }));
const attributes = fc
  .record(
    {
      "gen_ai.operation.name": words("chat", "chat", "invoke_agent"),
      "gen_ai.request.model": words("gpt-5", "模型"),
      "gen_ai.response.id": words("a", "b", ""),
      "gen_ai.response.finish_reasons": list(reason),
      "gen_ai.usage.input_tokens": count,
      "gen_ai.usage.output_tokens": count,
      "gen_ai.usage.cache_read.input_tokens": count,
      "gen_ai.usage.cost": dollars,
      "turnlog.tag.any": any,
      other: any,
    },
    { requiredKeys: ["gen_ai.operation.name", "gen_ai.request.model", "other"] },
  )
  .map(pairsOf);
const line = fc
  .record({ model: words("m"), stop_reason: reason, output_tokens: count, cost_usd: dollars, other: any })
  .map(pairsOf);
const time = fc.bigInt(0n, 10n ** 11n).map((offset) => String(BigInt(T0) * 1_000_000n + offset));
const id = (digits) => fc.constantFrom("", "0".repeat(digits), ...["a", "B", "3"].map((one) => one.repeat(digits)));
const spans = fc.record(
  {
    startTimeUnixNano: time,
    attributes,
    name: fc.constantFrom("", "chat"),
    traceId: id(32),
    spanId: id(16),
    parentSpanId: id(16),
    endTimeUnixNano: fc.oneof(time, fc.constant("0")),
    kind: fc.nat(5),
    flags: fc.nat(),
    status: fc.constantFrom({}, { code: 0, message: "" }, { code: 2 }, { code: "STATUS_CODE_ERROR", message: "boom" }),
    events: fc.array(
      fc.record({
        name: fc.constantFrom("exception", "gen_ai.choice", ""),
        timeUnixNano: time,
        attributes: fc.record({ "exception.message": words("failed"), finish_reason: reason }).map(pairsOf),
      }),
      { maxLength: 2 },
    ),
  },
  { requiredKeys: ["startTimeUnixNano", "attributes"] },
);
const logRecords = fc.record(
  {
    observedTimeUnixNano: time,
    attributes: fc.oneof(attributes, line, fc.constant([])),
    timeUnixNano: fc.oneof(time, fc.constant("0")),
    body: fc.oneof(
      any,
      line.map((values) => ({ kvlistValue: { values } })),
    ),
    eventName: fc.constantFrom("", "gen_ai.client.inference.operation.details"),
    severityNumber: fc.nat(24),
    traceId: id(32),
    spanId: id(16),
  },
  { requiredKeys: ["observedTimeUnixNano", "attributes"] },
);
const resource = fc.record({ "service.version": words("1", ""), "turnlog.tag.zone": any }).map(pairsOf);

test.each([
  ["traces", "resourceSpans", "scopeSpans", "spans", spans],
  ["logs", "resourceLogs", "scopeLogs", "logRecords", logRecords],
])("any export of %s gives the same turns in protobuf and in JSON", async (signal, outer, scoped, inner, item) => {
  let [runs, turns] = [0, 0];
  await fc.assert(
    fc.property(resource, fc.array(item, { minLength: 8, maxLength: 24 }), async (attributes, items) => {
      const body = { [outer]: [{ resource: { attributes }, [scoped]: [{ scope: { name: "s" }, [inner]: items }] }] };
      const service = `${signal}-${runs++}`;
      const [fromJson, fromProtobuf] = await Promise.all([json, binary].map((to) => storedBy(to, body, service)));
      expect(fromProtobuf).toEqual(fromJson);
      turns += fromJson.length;
    }),
    { seed: 11, numRuns: 20 },
  );
  expect(turns).toBeGreaterThan(60);
});

test("lists and fractions keep their values in the built server", async () => {
  const call = span(T0, {
    "gen_ai.operation.name": "chat",
    "gen_ai.request.model": "gpt-5",
    "gen_ai.response.finish_reasons": ["length"],
    "gen_ai.usage.input_tokens": 0,
    "gen_ai.usage.cost": 0.42,
  });
  expect(await storedBy(binary, traces([call]), "values")).toMatchObject([
    { stop_reason: "length", cost_usd: 0.42, input_tokens: 0, output_tokens: null, duration_ms: 2000 },
  ]);
});

test.each([
  [{}, undefined],
  [{ boolValue: false }, false],
  [{ stringValue: "" }, ""],
  [{ intValue: "0" }, 0],
  [{ intValue: "-5" }, -5],
  [{ intValue: "9007199254740991" }, 2 ** 53 - 1],
  [{ intValue: "9223372036854775807" }, "9223372036854775807"],
  [{ intValue: "-9223372036854775808" }, "-9223372036854775808"],
  [{ doubleValue: 0 }, 0],
  [{ doubleValue: "NaN" }, undefined],
  [{ bytesValue: "aGk=" }, "hi"],
  [{ bytesValue: "/wA=" }, "ff00"],
  [{ arrayValue: {} }, []],
  [{ kvlistValue: { values: [{ key: "a", value: { doubleValue: -0.5 } }] } }, { a: -0.5 }],
])("%j in protobuf is %j", (body, plain) => {
  const bytes = asProtobuf("logs", { resourceLogs: [{ scopeLogs: [{ logRecords: [{ body }] }] }] });
  const [record] = decodeExport("logs", Buffer.from(bytes)).resourceLogs[0].scopeLogs[0].logRecords;
  expect(anyValueOf(record.body)).toEqual(plain);
});
