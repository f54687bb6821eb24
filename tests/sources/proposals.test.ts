import * as fc from "fast-check";
import { expect, test } from "vitest";
import { iso, read, T0 } from "../formats/read";

const ts = iso(T0);

async function proposedFor(body, options = {}) {
  const { proposals } = await read(body, options);
  return Object.fromEntries(proposals.map(({ rule }) => [rule.from, rule.to]));
}

const chat = {
  id: "c1",
  model: "m",
  choices: [{ finish_reason: "stop" }],
  usage: { prompt_tokens: 1, completion_tokens: 2 },
};

test.each([
  [
    "nested names",
    {
      at: ts,
      engine: "m",
      meter: { tokens_in: 9, tokens_out: 8 },
      ended: "length",
      call_id: "c-1",
      customer: { id: 7 },
      spend: 0.1,
    },
    {
      ...{ at: "ts", engine: "model", "meter.tokens_in": "input_tokens", "meter.tokens_out": "output_tokens" },
      ...{ ended: "stop_reason", call_id: "id", "customer.id": "user", spend: "cost_usd" },
    },
  ],
  [
    "logfmt",
    "llm=m tok_in=5 tok_out=6 finish=stop latency_ms=812 first_token_ms=90 tier=flex status=done",
    {
      llm: "model",
      tok_in: "input_tokens",
      tok_out: "output_tokens",
      finish: "stop_reason",
      latency_ms: "duration_ms",
      first_token_ms: "ttft_ms",
      tier: "service_tier",
    },
  ],
  [
    "a table in its locale",
    "When;Engine;In;Out;Cost\n01.02.2026 10:00;m;1.500;2.000;0,25",
    { When: "ts", Engine: "model", In: "input_tokens", Out: "output_tokens", Cost: "cost_usd" },
  ],
  [
    "a shipper's envelope",
    { time: ts, log: JSON.stringify({ llm: "m", usage: { in: 5, out: 6 }, answer: "Hi there" }) },
    { "log.llm": "model", "log.usage.in": "input_tokens", "log.usage.out": "output_tokens", "log.answer": "text" },
  ],
  [
    "a response in JSON text",
    { ts, upstream: JSON.stringify({ body: JSON.stringify(chat), sent: { max_tokens: 64 } }) },
    { "upstream.body": "response", "upstream.sent.max_tokens": "max_output_tokens" },
  ],
  [
    "a cache above the input",
    { model: "m", text: '{"tokensIn":10,"tokensOut":5,"cacheReads":800}' },
    {
      "text.tokensIn": "input_tokens_without_cache",
      "text.tokensOut": "output_tokens",
      "text.cacheReads": "cache_read_tokens",
    },
  ],
  [
    "a total that counts cache and reasoning on top",
    { model: "m", tokens: { input: 100, output: 50, cached: 20, thoughts: 5, total: 175 } },
    {
      ...{ "tokens.input": "input_tokens_without_cache", "tokens.output": "output_tokens_without_reasoning" },
      ...{ "tokens.cached": "cache_read_tokens", "tokens.thoughts": "reasoning_tokens" },
    },
  ],
  [
    "a total that counts them inside",
    { model: "m", tokens: { input: 100, output: 50, cached: 20, total: 150 } },
    { "tokens.input": "input_tokens", "tokens.output": "output_tokens", "tokens.cached": "cache_read_tokens" },
  ],
  ["an ordinary log line", { msg: "served", when: ts, uid: 7, status: 200, bytes_in: 1, bytes_out: 2 }, {}],
  ["a line that is read whole", { ts, model: "m", stop_reason: "stop", input_tokens: 1, output_tokens: 2 }, {}],
  ["a provider's response", chat, {}],
])("rules are proposed for %s, and after them no more", async (_name, line, expected) => {
  const proposed = await proposedFor(line);
  expect(proposed).toEqual(expected);
  const rules = Object.entries(proposed).map(([from, to]) => ({ from, to }));
  expect(await read(line, { rules, tz: "UTC" })).toMatchObject({ proposals: [], warnings: [], rejected: 0 });
});

test("one line that shows the cache to be left out settles it for the others", async () => {
  const lines = [0, 900, 0].map((cached_tokens) => ({ model: "m", tok_in: 5, output_tokens: 1, cached_tokens }));
  expect(await proposedFor(lines)).toEqual({
    tok_in: "input_tokens_without_cache",
    cached_tokens: "cache_read_tokens",
  });
});

test("no id is proposed that two calls share, or that would double a turn which is already stored", async () => {
  expect(await proposedFor([1, 2].map((tok_out) => ({ model: "m", tok_out, call_id: "c-1" })))).toEqual({
    tok_out: "output_tokens",
  });
  expect(await proposedFor({ ts, model: "m", stop_reason: "stop", tok_out: 1, call_id: "c-1" })).toEqual({
    tok_out: "output_tokens",
  });
});

test("what a user or a model wrote is never proposed for a stored field", async () => {
  const names = [
    "prompt",
    "question",
    "content",
    "input",
    "messages",
    "user_prompt",
    "customer",
    "why",
    "model_input",
    "note",
  ];
  const said = fc.constantFrom("my diary", "请写一首诗", "diary");
  const inside = fc.dictionary(fc.constantFrom("user_id", "model", "call_id", "provider", "session_id", "error"), said);
  const written = fc.oneof(
    fc.tuple(fc.constantFrom(...names), said),
    fc.tuple(fc.constantFrom(...names.slice(0, 6)), fc.oneof(inside, inside.map(JSON.stringify))),
  );
  await fc.assert(
    fc.property(fc.array(written), async (pairs) => {
      const line = { ...Object.fromEntries(pairs), tok_in: 1, tok_out: 2 };
      expect(await proposedFor(line)).toEqual({ tok_in: "input_tokens", tok_out: "output_tokens" });
    }),
    { seed: 2, numRuns: 300 },
  );
});
