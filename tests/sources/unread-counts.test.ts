import * as fc from "fast-check";
import { expect, test } from "vitest";
import { read } from "../formats/read";

const turn = { model: "m", stop_reason: "stop" };

async function unreadIn(body) {
  const { warnings, rejected } = await read(body);
  expect(rejected).toBe(0);
  return warnings.flatMap((warning) => /counts(?: that were not read)?: (.*)/.exec(warning)?.[1].split(", ") ?? []);
}

test.each([
  ["nested", { ...turn, meter: { tokens_in: 900, tokens_out: 80 } }, ["meter.tokens_in", "meter.tokens_out"]],
  ["on the side that is missing", { ...turn, output_tokens: 80, tokIn: 80, tokOut: 80 }, ["tokIn"]],
  ["as only a total", { ...turn, output_tokens: 80, total_tokens: 980 }, ["total_tokens"]],
  ["under usage", { ...turn, usage: { in: 1, out: 2, cpu: 3 } }, ["usage.in", "usage.out"]],
  ["in JSON text", { ...turn, extra: JSON.stringify({ gauge: '{"nTokens":5}' }) }, ["extra.gauge.nTokens"]],
  ["in JSON text under `text`", { ...turn, text: '{"tokensIn":5}' }, ["text.tokensIn"]],
  ["in an envelope", { log: JSON.stringify({ ...turn, sent_tokens: 5 }) }, ["log.sent_tokens"]],
  ["in logfmt", "model=m stop_reason=stop tok_in=5 tok_out=6", ["tok_in", "tok_out"]],
  ["in a table", "model,stop_reason,Tokens In,Tokens (out)\nm,stop,5,6", ["Tokens In", "Tokens (out)"]],
  ["beside a response", { model: "m", choices: [{ finish_reason: "stop" }], x: { spentTokens: 5 } }, ["x.spentTokens"]],
  ["under a long name", { ...turn, gatewayMeasuredInputTokens: 5 }, ["gatewayMeasuredInputTokens"]],
  [
    "on a skipped line that names a model",
    { llm: "m", input_tokens: 5, tokens: { out: 6 } },
    ["input_tokens", "tokens.out"],
  ],
])("counts %s are named", async (_name, line, paths) => expect(await unreadIn(line)).toEqual(paths));

test.each([
  [
    "caps",
    {
      ...turn,
      max_tokens: 9,
      maxNewTokens: 9,
      token_limit: 9,
      thinking: { budget_tokens: 9 },
      limits: { input_tokens: 9 },
    },
  ],
  ["rates and times", { ...turn, tokens_per_second: 40, first_token_ms: 80, time_to_first_token: 3 }],
  ["rate limits", { ...turn, headers: { "x-ratelimit-remaining-tokens": "9" }, tokens_remaining: 9 }],
  ["secrets", { ...turn, token: 123456, access_token: "123456", refreshToken: 5, token_id: 7 }],
  ["zeros", { ...turn, tokens_in: 0 }],
  ["a total that repeats what was read", { ...turn, input_tokens: 8, total_tokens: 8 }],
  ["a turn with both counts", { ...turn, input_tokens: 1, output_tokens: 2, tokens_in: 9 }],
  ["a tool's arguments", { ...turn, arguments: { wallet: { tokens: 5 } } }],
  ["a skipped line with no model", { msg: "bucket refilled", tokens: 5 }],
])("%s raise no alarm", async (_name, line) => expect(await unreadIn(line)).toEqual([]));

test("a key that may be a prompt, a person or a secret is never named", async () => {
  const counts = { tokens_in: 5 };
  const line = {
    ...turn,
    a: { "write my diary": counts },
    b: { "ann@example.com": counts },
    c: { "sk-abcdefabcdef": counts },
    d: { 请写一首诗: counts },
    by_user: { ann: counts },
    prompt: JSON.stringify({ diary: counts }),
    "my diary tokens": 5,
  };
  expect(await unreadIn(line)).toEqual(["*", ...["a", "b", "c", "d", "by_user"].map((key) => `${key}.*.tokens_in`)]);
});

test("the search ends, and names few paths, whatever the line holds", async () => {
  const wide = Object.fromEntries(
    Array.from({ length: 50_000 }, (_, n) => [`k${n % 999}x${Math.floor(n / 999)}_tokens`, 1]),
  );
  expect(await unreadIn({ ...turn, wide })).toHaveLength(8);
  const deep = Array.from({ length: 500 }).reduce((inside) => ({ a: inside }), { tokens_in: 5 });
  expect(await unreadIn({ ...turn, deep })).toEqual([]);
  await fc.assert(
    fc.property(fc.jsonValue(), fc.boolean(), async (value, asText) => {
      const line = { ...turn, other: asText ? JSON.stringify(value) : value, tok_in: 5 };
      expect(await unreadIn(line)).toContain("tok_in");
    }),
    { seed: 5, numRuns: 200 },
  );
});
