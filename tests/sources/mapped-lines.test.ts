import { readFileSync } from "node:fs";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { mappingRules } from "@/lib/formats/mapping";
import { iso, lineOf, read, recordOf, T0 } from "../formats/read";

const rulesFrom = (pairs: Record<string, string>) => Object.entries(pairs).map(([from, to]) => ({ from, to }));
const ts = iso(T0);
const base = { ts, type: "turn", service: "default", attempt: 1, model: "m", outcome: "unknown" };

describe("a path", () => {
  const inner = { model: "m", stop_reason: "length", spent: { out: 7 } };
  const cut = { ...base, stop_reason: "length", outcome: "truncated", output_tokens: 7 };

  test.each([
    ["as it stands in the file", { ts, message: inner }, "message.spent.out"],
    ["from inside the envelope", { ts, message: inner }, "spent.out"],
    ["through a shipper's text", { ts, log: JSON.stringify(inner) }, "log.spent.out"],
    ["through two envelopes", { log: JSON.stringify({ ts, msg: JSON.stringify(inner) }) }, "log.msg.spent.out"],
    ["from the middle envelope", { log: JSON.stringify({ ts, msg: JSON.stringify(inner) }) }, "msg.spent.out"],
    ["through logfmt", { ts, log: "model=m stop_reason=length spent=7" }, "log.spent"],
    ["beside the carried line", { ts, out: 7, message: inner }, "out"],
    ["into a list in JSON text", { ts, ...inner, steps: '[{"n":7}]' }, "steps[0].n"],
    ["into OTLP's pairs", { ts, ...inner, pairs: [{ key: "a.n", value: { intValue: "7" } }] }, "pairs.a.n"],
  ])("applies %s", async (_name, line, from) => {
    expect(await recordOf(line, { rules: [{ from, to: "output_tokens" }] })).toEqual(cut);
  });

  test("finds a value under any nesting of objects, lists and JSON text", async () => {
    const step = fc.record({ key: fc.constantFrom("a", "b.c", "0", "message", "log"), asText: fc.boolean() });
    await fc.assert(
      fc.property(fc.array(step, { minLength: 1, maxLength: 6 }), async (steps) => {
        const nest = (inside, { key, asText }) => ({ [key]: asText ? JSON.stringify(inside) : inside });
        const line = { ts, llm: "m", ...steps.reduceRight(nest, { n: 7 }) };
        const rules = rulesFrom({ llm: "model", [`${steps.map(({ key }) => key).join(".")}.n`]: "output_tokens" });
        expect(await recordOf(line, { rules })).toEqual({ ...base, output_tokens: 7 });
      }),
      { seed: 11, numRuns: 300 },
    );
  });

  test("for a line's own message does not find the line itself", async () => {
    const line = { ts, message: JSON.stringify({ model: "m", output_tokens: 7 }) };
    expect(await recordOf(line, { rules: rulesFrom({ message: "error" }) })).toEqual({ ...base, output_tokens: 7 });
  });

  test("that makes the outer object a record keeps its id and time, and leaves its message as text", async () => {
    const line = { ts, id: "c1", llm: "m", out: 7, msg: "retried error=none attempt=3" };
    const rules = rulesFrom({ llm: "model", out: "output_tokens" });
    expect(await recordOf(line, { rules })).toEqual({ ...base, id: "c1", output_tokens: 7 });
  });

  test("into `text` shows that it is no reply", async () => {
    const line = { ts, model: "m", text: '{"out":7}' };
    expect(await recordOf(line, { rules: rulesFrom({ "text.out": "output_tokens" }) })).toEqual({
      ...base,
      output_tokens: 7,
    });
  });
});

describe("a nested response", () => {
  const body = { id: "msg_1", type: "message", model: "m", stop_reason: "max_tokens", content: [] };
  const usage = { input_tokens: 10, cache_read_input_tokens: 90, output_tokens: 5 };
  const rules = rulesFrom({ "backend.body": "response", "backend.who": "user", "backend.code": "http_status" });
  const around = (text, more = {}) => ({ ts, backend: JSON.stringify({ body: text, who: "u1" }), ...more });

  test("is read by its provider's reader, under the line's own fields and the other rules", async () => {
    expect(await recordOf(around(JSON.stringify({ ...body, usage }), { route: "r" }), { rules })).toEqual({
      ...base,
      ...{ id: "msg_1", user: "u1", route: "r", stop_reason: "max_tokens", outcome: "starved" },
      ...{ input_tokens: 100, cache_read_tokens: 90, output_tokens: 5, text_length: 0, tool_calls: 0 },
    });
  });

  test("may be an error's body", async () => {
    const line = around({ error: { message: "Overloaded" } }, { model: "m" });
    expect(await recordOf(line, { rules })).toEqual({ ...base, user: "u1", error: "Overloaded", outcome: "error" });
  });

  test("that a gateway cut short is rejected with the reason, and any other body is skipped", async () => {
    expect(await lineOf(around('{"id":"msg_1","con'), { rules })).toMatchObject({
      verdict: "rejected",
      reason: "backend.body is not valid JSON: it may be cut short",
    });
    expect((await lineOf(around('{"healthy":true}'), { rules })).verdict).toBe("skipped");
  });
});

test("a count can leave the cache or the reasoning out, however small those are", async () => {
  const line = {
    ts,
    model: "m",
    input_tokens: 1000,
    cache_read_tokens: 200,
    w: 30,
    long: 10,
    out: "500",
    reasoning_tokens: 4,
  };
  const rules = rulesFrom({
    input_tokens: "input_tokens_without_cache",
    out: "output_tokens_without_reasoning",
    w: "cache_write_tokens",
    long: "cache_write_1h_tokens",
  });
  expect(await recordOf(line, { rules })).toEqual({
    ...base,
    ...{ input_tokens: 1230, cache_read_tokens: 200, cache_write_tokens: 30, cache_write_1h_tokens: 10 },
    ...{ output_tokens: 504, reasoning_tokens: 4 },
  });
  expect((await lineOf({ ...line, out: "many" }, { rules })).reason).toBe('expected a whole number, got "many"');
});

test("rules set the tier, the timings and counts with prices of their own", async () => {
  const line = {
    ts,
    model: "m",
    output_tokens: 7,
    lane: "flex",
    first: 80.4,
    peak: 9,
    web: 2,
    extra_usage: { maps_searches: 1 },
  };
  const rules = rulesFrom({
    lane: "service_tier",
    first: "ttft_ms",
    peak: "context_tokens",
    web: "extra_usage.web_searches",
  });
  expect(await recordOf(line, { rules })).toEqual({
    ...base,
    ...{ output_tokens: 7, service_tier: "flex", ttft_ms: 80, context_tokens: 9 },
    extra_usage: { maps_searches: 1, web_searches: 2 },
  });
});

test.each([
  [{ from: "a", to: "extra_usage.Web Searches" }, "extra_usage.NAME"],
  [{ from: "a", to: "extra_usage.web_searches", value: "two" }, "expected a whole number"],
  [{ from: "a", to: "input_tokens_without_cache", value: -1 }, "expected a whole number"],
  [{ from: "a", to: "response", value: "{}" }, "takes no value"],
  [{ from: "a", to: "constructor", value: 1 }, "expected a Turnlog field"],
])("the rule %j is refused", (rule, message) => {
  expect(mappingRules.safeParse([rule]).error.issues[0].message).toContain(message);
});

test("a mapped column is read in its table's locale", async () => {
  const rules = rulesFrom({ When: "ts", Engine: "model", Out: "output_tokens", Price: "cost_usd" });
  expect(await recordOf("When;Engine;Out;Price\n01.02.2026 14:05;m;2.000;0,25", { rules, tz: "UTC" })).toEqual({
    ...base,
    ...{ ts: "2026-02-01T14:05:00.000Z", output_tokens: 2000, cost_usd: 0.25 },
  });
  expect((await lineOf("Engine,Out\nm,2.000", { rules })).reason).toContain('Out: "2.000" could be in thousands');
});

test("a column that no one reads rejects no row, even under a name that OpenRouter's export has", async () => {
  expect(await recordOf(`ts,model,output_tokens,created_at\n${ts},m,7,01/02/2026`)).toEqual({
    ...base,
    output_tokens: 7,
  });
});

describe("a structure under a native name", () => {
  const structures = { service: { name: "shop" }, user: { id: "u1" }, version: { major: 1 }, window: { width: 3 } };
  const line = {
    "@timestamp": ts,
    time: { took: 3 },
    ...structures,
    billing: { plan: "pro" },
    model: { name: "m" },
    out: 7,
  };
  const rules = rulesFrom({ "model.name": "model", out: "output_tokens", "user.id": "user" });

  test("is passed over, and the query's service has the say", async () => {
    expect(await recordOf(line, { rules, service: "orders" })).toEqual({
      ...base,
      service: "orders",
      user: "u1",
      output_tokens: 7,
    });
  });

  test("names the service where nothing else does", async () => {
    expect(await recordOf({ ts, ...structures, model: "m", output_tokens: 7 })).toEqual({
      ...base,
      service: "shop",
      output_tokens: 7,
    });
  });

  test("still follows a default mapping that says where the service is", async () => {
    const record = await recordOf(line, { rules: [...rules, { from: "service.name", to: "service" }] });
    expect(record).toEqual({ ...base, service: "shop", user: "u1", output_tokens: 7 });
  });

  test.each(["ts", "model", "stop_reason", "input_tokens", "cost_usd"])(
    "rejects the line if it hides its %s",
    async (field) => {
      const { lines } = await read({ model: "m", output_tokens: 7, [field]: { value: 1 } });
      expect(lines).toMatchObject([{ verdict: "rejected", field, reason: expect.stringContaining("got an object") }]);
    },
  );
});

test("the examples in the docs give the counts that they state", async () => {
  const docs = readFileSync(new URL("../../docs/mappings.md", import.meta.url), "utf8");
  const examples = [
    ...docs.matchAll(
      /```json\n([^`]+)```\s+```json\n([^`]+)```\s+The turn has ([\d,]+) input tokens and (\d+) output/g,
    ),
  ];
  expect(examples).toHaveLength(2);
  for (const [, line, rules, input, output] of examples) {
    const counts = { input_tokens: Number(input.replace(",", "")), output_tokens: Number(output) };
    expect(await recordOf(line, { rules: JSON.parse(rules) })).toMatchObject(counts);
  }
});
