import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { maskError } from "@/lib/records/error-text";
import { classify, whyUnjudged } from "@/lib/records/outcome";
import { visibleLength } from "@/lib/records/reply-text";
import { parseTimestamp } from "@/lib/time/timestamp";
import { iso, lineOf, read, recordOf, T0 } from "../formats/read";

const turn = (fields = {}) => ({ model: "m", stop_reason: "stop", output_tokens: 100, text_length: 400, ...fields });

describe("outcomes", () => {
  test.each([
    ["aborted", { stop_reason: "USER_CANCEL", error: "gone" }],
    ["error", { error: "timed out" }],
    ["error", { stop_reason: "MALFORMED_FUNCTION_CALL" }],
    ["filtered", { stop_reason: "content-filter", text_length: 0 }],
    ["starved", { stop_reason: "length", text_length: 0 }],
    ["starved", { text_length: 0, max_output_tokens: 99 }],
    ["truncated", { stop_reason: "length", text_length: 0, tool_calls: [{}] }],
    ["truncated", { stop_reason: "incomplete" }],
    ["truncated", { stop_reason: "Max Tokens", text_length: null }],
    ["suspect", { max_output_tokens: 100 }],
    ["suspect", { stop_reason: null, max_output_tokens: 99 }],
    ["unknown", { stop_reason: "brand_new" }],
    ["tool_call", { stop_reason: "toolUse", text_length: 0 }],
    ["tool_call", { tool_calls: 2 }],
    ["empty", { text_length: null, text: "<think>hm</think> " }],
    ["empty", { text_length: null, text: null }],
    ["complete", { stop_reason: "pause_turn", text_length: 0 }],
    ["complete", { max_output_tokens: 98 }],
    ["complete", { max_output_tokens: -1, error: false }],
  ])("%s for %j", async (outcome, fields) => {
    expect((await recordOf(turn(fields))).outcome).toBe(outcome);
  });

  test("errors, unknown reasons and probes stay out of the rates", () => {
    const unjudged = (facts) => whyUnjudged(facts, classify(facts).outcome) !== null;
    const cases = [
      { stop_reason: "stop", error: "x" },
      {},
      { stop_reason: "stop", purpose: "probe" },
      { stop_reason: "length" },
    ];
    expect(cases.map(unjudged)).toEqual([true, true, true, false]);
  });
});

describe("fields", () => {
  test("names match whatever their case and separators, and the first spelling wins in any order", async () => {
    const pairs = Object.entries({
      Model: "m",
      stop_reason: "stop",
      finishReason: "length",
      "Completion Tokens": "7",
      "OUTPUT-TOKENS": "9",
      window: 5,
      context_limit: 6,
    });
    await fc.assert(
      fc.property(fc.shuffledSubarray(pairs, { minLength: pairs.length }), async (shuffled) => {
        expect(await recordOf(Object.fromEntries(shuffled))).toMatchObject({
          model: "m",
          stop_reason: "length",
          output_tokens: 9,
          context_window: 5,
        });
      }),
      { seed: 1, numRuns: 40 },
    );
  });

  test("absent is not zero, and unknown fields are dropped", async () => {
    const record = await recordOf({
      model: "m",
      stop_reason: "stop",
      output_tokens: "",
      input_tokens: null,
      prompt: "secret",
    });
    expect(Object.keys(record).sort()).toEqual(["attempt", "model", "outcome", "service", "stop_reason", "ts", "type"]);
  });

  test("parts that exceed their whole are added to it", async () => {
    const record = await recordOf(
      turn({ input_tokens: 10, cache_read_tokens: 900, cache_write_tokens: 90, reasoning_tokens: 101 }),
    );
    expect(record).toMatchObject({ input_tokens: 1000, output_tokens: 201 });
  });

  test.each([
    [{ model: null }, "model", "a turn needs a model"],
    [{ output_tokens: "many" }, "output_tokens", 'expected a whole number, got "many"'],
    [{ output_tokens: 1.5 }, "output_tokens", "expected a whole number, got 1.5"],
    [{ output_tokens: 2 ** 31 }, "output_tokens", "from 0 to 2147483647"],
    [{ input_tokens: -1 }, "input_tokens", "from 0 to"],
    [{ output_tokens: 2 ** 31 - 2, reasoning_tokens: 2 ** 31 - 1 }, "output_tokens", "once its parts are added"],
    [{ route: "x".repeat(257) }, "route", "at most 256 characters"],
    [{ id: 2 ** 60 }, "id", "put it in quotes"],
    [{ billing: "gratis" }, "billing", "paid, free or refunded"],
    [{ ts: "2019-12-31T23:59:59Z" }, "ts", "before 2020"],
    [{ ts: Date.now() + 25 * 3_600_000 }, "ts", "over a day ahead"],
    [{ ts: "2026-02-30T00:00:00Z" }, "ts", "expected ISO 8601"],
    [{ type: "startup", output_tokens: null }, "context_window", "needs context_window or max_output_tokens"],
  ])("%j is rejected", async (fields, field, reason) => {
    expect(await lineOf(turn(fields))).toMatchObject({
      verdict: "rejected",
      field,
      reason: expect.stringContaining(reason),
    });
  });

  test.each([
    [{ level: "info", msg: "hi" }],
    [{ model: "m" }],
    [{ error: "no model here" }],
    [{ model: "m", error: false }],
  ])("%j is an ordinary log line", async (line) => expect((await lineOf(line)).verdict).toBe("skipped"));

  test("nested and surplus tags are dropped with a warning", async () => {
    const tags = { nested: {}, ...Object.fromEntries(Array.from({ length: 40 }, (_, n) => [`t${n}`, n])) };
    const { lines, warnings } = await read(turn({ tags }));
    expect(Object.keys(lines[0].records[0].tags)).toHaveLength(32);
    expect(warnings).toHaveLength(2);
  });

  test("a cap of 1 marks a probe, and the other records keep their own fields", async () => {
    expect((await recordOf(turn({ max_tokens: 1 }))).purpose).toBe("probe");
    expect(await recordOf({ type: "Start Up", window: "1000000", compact_at: 850_000 })).toMatchObject({
      type: "startup",
      context_window: 1e6,
      compact_at: 850_000,
    });
    expect(await recordOf({ type: "context", context_tokens: 35_753, window: 200_000 })).toMatchObject({
      context_tokens: 35_753,
    });
  });

  test("text is counted in code points, without thinking that may never close", () => {
    expect(
      ["好的😀", " <think>a</think>\nhi ", "<think>cut off", "a<think>b</think>c<think>"].map(visibleLength),
    ).toEqual([3, 2, 0, 2]);
  });
});

describe("times", () => {
  test("every way to write an instant gives the same millisecond", async () => {
    await fc.assert(
      fc.property(fc.integer({ min: Date.UTC(2020, 0), max: Date.UTC(2040, 0) }), (ts) => {
        const offset = iso(ts + 5.75 * 3_600_000).replace("Z", "+05:45");
        const forms = [
          ts,
          `${ts}`,
          ts / 1000,
          ts * 1000,
          `${ts}000000`,
          `${ts}499999`,
          iso(ts),
          offset,
          iso(ts).replace("T", " ").replace(".", ","),
        ];
        expect(forms.map((form) => parseTimestamp(form, (wall) => wall))).toEqual(forms.map(() => ts));
      }),
      { seed: 2, numRuns: 2000 },
    );
  });

  test("a time with no zone is read in tz, else as UTC with a warning", async () => {
    const bare = turn({ ts: iso(T0).slice(0, -1) });
    expect((await recordOf(bare, { tz: "Asia/Shanghai" })).ts).toBe(iso(T0 - 8 * 3_600_000));
    expect(await read(bare)).toMatchObject({
      lines: [{ records: [{ ts: iso(T0) }] }],
      warnings: [expect.stringContaining("read as UTC")],
    });
  });
});

describe("errors", () => {
  test.each([
    ['Invalid prompt: "my diary" isn\'t allowed', "Invalid prompt: [quoted] isn't allowed"],
    ["Incorrect API key provided: sk-abc123def456", "Incorrect API key provided: [key]"],
    ["GET https://me:hunter2@host/v1?key=abc failed", "GET https://[key]@host/v1?key=[key] failed"],
    ["400 - {'error': {'code': 'x', 'message': \"Bad 'max_tokens' here\"}}", "400 - Bad [quoted] here"],
  ])("%s is masked", async (error, masked) => expect((await recordOf(turn({ error }))).error).toBe(masked));

  test("a masked error is short, and holds no quoted text", async () => {
    await fc.assert(
      fc.property(
        fc.stringMatching(/^[a-z ]{0,400}$/),
        fc.string({ unit: "grapheme", maxLength: 50 }),
        (before, quoted) => {
          const masked = maskError(`${before} ${JSON.stringify(`${quoted}PRIVATE`)}`);
          expect(masked).not.toContain("PRIVATE");
          expect([...masked].length).toBeLessThanOrEqual(300);
        },
      ),
      { seed: 3 },
    );
  });

  test.each([
    ["prompt is too long: 345,042 tokens > 200000 maximum", 345_042],
    [
      "maximum context length is 8192 tokens. However, you requested 9000 tokens (8000 in the messages, 1000 in the completion)",
      8000,
    ],
    ["The input token count (1250074) exceeds the maximum number of tokens allowed (1048576).", 1_250_074],
    ["context window exceeds limit (2013)", undefined],
    ["Rate limit: you requested 9000 tokens", undefined],
  ])("the refused size in %s", async (error, size) => {
    expect((await recordOf({ model: "m", error, input_tokens: 0 })).rejected_tokens).toBe(size);
  });

  test("every wording of an overflow marks the turn's own input as refused", async () => {
    for (const error of [
      "context window exceeds limit (2013)",
      "Input is too long for requested model",
      "the input length exceeds the context length",
      "Prompt contains 9 tokens, too large for model with 8 maximum context length",
    ]) {
      expect((await recordOf({ model: "m", error, input_tokens: 9 })).rejected_tokens, error).toBe(9);
    }
  });
});
