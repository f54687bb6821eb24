import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { codexModel, codexUsage, genAi } from "../formats/examples";
import { logs, span, traces } from "../formats/otlp-exports";
import { iso, T0 } from "../formats/read";
import { openTestApp } from "../support/app";
import { post, turnsOf } from "./posting";

const app = await openTestApp();
const DAY = 86_400_000;
const turn = (fields = {}) => ({ model: "m", stop_reason: "stop", output_tokens: 100, ...fields });

let services = 0;
/** Posts the bodies one after the other for a new service, and gives its turns. */
async function turnsAfter(...bodies) {
  const service = `s${++services}`;
  for (const body of bodies) expect((await post(app, body, `service=${service}`)).errors).toEqual([]);
  return turnsOf(app, service);
}

describe("a resend counts once", () => {
  test("with an id and a time, the later replaces the earlier, but nothing replaces a refund", async () => {
    const copy = (id, fields) => turn({ id, ts: T0, ...fields });
    expect(
      await turnsAfter(
        [copy("a", { route: "old" }), copy("b", { billing: "refunded" })],
        [copy("a", { output_tokens: 5 }), copy("b", { billing: "paid" })],
      ),
    ).toMatchObject([
      { id: "a", route: null, output_tokens: 5 },
      { id: "b", billing: "refunded" },
    ]);
  });

  test("also within a post so large that the engine stores it as it is", async () => {
    // A day of its own, so that it is that day's only part.
    const copy = (id, fields) => turn({ id, ts: T0 - 9 * DAY, session: id.padEnd(200, "."), ...fields });
    const first = [copy("a", { route: "old" }), copy("b", { billing: "refunded" })];
    const again = [copy("a", { output_tokens: 5 }), copy("b", { billing: "paid" })];
    const others = Array.from({ length: 4000 }, (_, n) => copy(`other-${n}`, { service: "others" }));
    expect(await turnsAfter([...first, ...others, ...again])).toMatchObject([
      { id: "a", route: null, output_tokens: 5 },
      { id: "b", billing: "refunded" },
    ]);
  });

  test("with an id alone, it keeps the time of a copy from the last day", async () => {
    const turns = await turnsAfter(
      [turn({ id: "a", ts: T0 }), turn({ id: "b", ts: T0 - 2 * DAY })],
      [turn({ id: "a" }), turn({ id: "b" }), turn({ id: "b" })],
    );
    expect(turns).toMatchObject([{ id: "b" }, { id: "a", ts: iso(T0) }, { id: "b" }]);
  });

  test("with an id alone, it does not matter when a shipper read it", async () => {
    const shipped = (date) => [{ date: date / 1000, log: JSON.stringify(turn({ id: "a" })) }];
    expect(await turnsAfter(shipped(T0), shipped(T0 + 5000))).toMatchObject([{ ts: iso(T0) }]);
  });

  test("with a time alone, by its content; identical lines of one request stay apart", async () => {
    const lines = [turn({ ts: T0 }), turn({ ts: T0 }), turn({ ts: T0, note: "another call" })];
    expect(
      await turnsAfter(lines, JSON.stringify(lines.toReversed()), [
        Object.fromEntries(Object.entries(lines[0]).toReversed()),
      ]),
    ).toHaveLength(3);
  });

  test("with neither, never", async () => expect(await turnsAfter([turn()], [turn()])).toHaveLength(2));

  test("when its copies arrive at once", async () => {
    await Promise.all(
      Array.from({ length: 6 }, () => post(app, [turn({ id: "a" }), turn({ ts: T0 })], "service=racing")),
    );
    expect(await turnsOf(app, "racing")).toHaveLength(2);
  });
});

/** The lines in order, cut into batches anywhere, with earlier batches sent again along the way. */
function batchings(lines: object[]) {
  return fc
    .array(fc.record({ size: fc.integer({ min: 1, max: 4 }), again: fc.option(fc.nat()) }), {
      minLength: lines.length,
      maxLength: lines.length,
    })
    .map((steps) => {
      const rest = [...lines];
      const batches = [];
      for (const { size, again } of steps) {
        if (rest.length === 0) break;
        batches.push(rest.splice(0, size));
        if (again !== null) batches.push(batches[again % batches.length]);
      }
      return batches;
    });
}

describe("a call written as several lines", () => {
  const block = (uuid, at, id, content, output_tokens, stop_reason = null) => ({
    type: "assistant",
    uuid,
    timestamp: iso(T0 + at),
    message: {
      id,
      model: "m",
      content: [content],
      stop_reason,
      usage: { input_tokens: 5, cache_read_input_tokens: 95, output_tokens },
    },
  });
  const transcript = [
    block("1", 0, "a", { type: "thinking", thinking: "Hm" }, 1),
    block("2", 1, "a", { type: "text", text: "One" }, 1),
    block("3", 2, "a", { type: "text", text: "Two" }, 1),
    block("4", 3, "a", { type: "tool_use" }, 1),
    block("5", 4, "a", { type: "tool_use" }, 400, "tool_use"),
    block("6", 5, "b", { type: "thinking", thinking: "Hm" }, 70, "end_turn"),
    block("7", 6, "b", { type: "text", text: "Done" }, 70, "end_turn"),
  ];

  test("Claude Code's lines merge, each once, in any batches", async () => {
    await fc.assert(
      fc.property(batchings(transcript), async (batches) => {
        expect(await turnsAfter(...batches)).toMatchObject([
          {
            id: "a",
            ts: iso(T0),
            input_tokens: 100,
            output_tokens: 400,
            text_length: 6,
            tool_calls: 2,
            outcome: "tool_call",
          },
          { id: "b", ts: iso(T0 + 5), output_tokens: 70, text_length: 4, outcome: "complete" },
        ]);
      }),
      { seed: 7, numRuns: 6 },
    );
  });

  test("and in any order, also at once", async () => {
    await Promise.all(transcript.toReversed().map((line) => post(app, [line], "service=reversed")));
    expect(await turnsOf(app, "reversed")).toMatchObject([
      { output_tokens: 400, text_length: 6, tool_calls: 2 },
      { text_length: 4 },
    ]);
  });

  const meta = (id, forked_from_id?) => ({ timestamp: iso(T0), type: "session_meta", payload: { id, forked_from_id } });
  const rollout = [
    meta("s1"),
    codexModel(T0, "a"),
    codexUsage(T0 + 1, 1),
    codexUsage(T0 + 2, 1),
    codexModel(T0 + 3, "b"),
    codexUsage(T0 + 4, 1),
    codexUsage(T0 + 5, 2),
  ];

  test("Codex's repeats count once and keep their model, in any batches", async () => {
    await fc.assert(
      fc.property(batchings(rollout), async (batches) => {
        expect(await turnsAfter(...batches)).toMatchObject([
          { ts: iso(T0 + 1), model: "a", session: "s1" },
          { ts: iso(T0 + 5), model: "b", session: "s1" },
        ]);
      }),
      { seed: 8, numRuns: 6 },
    );
  });

  test("a fork's replay is not counted again, but another session's first call is", async () => {
    const fork = [
      meta("s2", "s1"),
      codexModel(T0 + 9, "b"),
      codexUsage(T0 + 9, 1),
      codexUsage(T0 + 9, 2),
      codexUsage(T0 + 10, 3),
    ];
    const turns = await turnsAfter(rollout, fork, [meta("s3"), codexModel(T0 + 11), codexUsage(T0 + 12, 1)]);
    expect(turns.map(({ session }) => session)).toEqual(["s1", "s1", "s2", "s3"]);
  });

  test("rollouts that a shipper interleaves are kept apart by their file", async () => {
    const from = (file, line) => ({ file, message: JSON.stringify(line) });
    const turns = await turnsAfter(
      [from("a", codexModel(T0, "a")), from("b", codexModel(T0, "b"))],
      [from("a", codexUsage(T0 + 1, 2)), from("b", codexUsage(T0 + 2, 3))],
    );
    expect(turns.map(({ model }) => model)).toEqual(["a", "b"]);
  });

  test("a stream's last chunks give the reason and the usage", async () => {
    const chunk = { id: "a", object: "chat.completion.chunk", created: T0 / 1000, model: "m" };
    expect(
      await turnsAfter(
        [{ ...chunk, choices: [{ delta: {}, finish_reason: "length" }] }],
        [{ ...chunk, choices: [], usage: { prompt_tokens: 5, completion_tokens: 7 } }],
      ),
    ).toMatchObject([{ outcome: "truncated", output_tokens: 7, text_length: null }]);
  });
});

describe("a call that several spans tell of", () => {
  const attributes = (id?: string, more = {}) => ({
    ...genAi({ id, ts: T0, text: "" }),
    "gen_ai.response.id": id ?? "",
    ...more,
  });
  const exported = (...spans) => JSON.stringify(traces(spans));
  const inner = span(T0 + 2, attributes("response-1"), { id: 3, parent: 2 });
  const middle = span(
    T0 + 1,
    attributes(undefined, { "gen_ai.response.finish_reasons": ["stop"], "session.id": "s" }),
    { id: 2, parent: 1 },
  );
  const outer = span(T0, attributes(), { id: 1 });

  test.each([
    ["in one export", [exported(outer, middle, inner)]],
    ["inner first", [exported(inner), exported(middle), exported(outer)]],
    ["outer first", [exported(outer), exported(middle), exported(inner)]],
    [
      "with resends",
      [exported(inner, middle), exported(outer), exported(middle), exported(inner), exported(outer, inner)],
    ],
  ])("counts once, %s, with the innermost span's figures", async (_name, bodies) => {
    expect(await turnsAfter(...bodies)).toMatchObject([{ output_tokens: 50, outcome: "truncated", session: "s" }]);
  });

  test("as a span and a log event, with or without a response id", async () => {
    for (const id of ["response-1", undefined]) {
      const { traceId, spanId } = inner;
      const event = JSON.stringify(
        logs([{ ts: T0 + 2000, traceId, spanId, attributes: attributes(id, { "turnlog.text_length": 4 }) }]),
      );
      const alone = exported({ ...inner, attributes: span(T0, attributes(id)).attributes });
      expect(await turnsAfter(event, alone, event)).toMatchObject([{ text_length: 4, duration_ms: 2000 }]);
      expect(await turnsAfter(alone, event, alone)).toMatchObject([{ text_length: 4, ts: iso(T0 + 2) }]);
    }
  });

  test("calls side by side stay apart, and a span that sums them is none", async () => {
    const calls = [2, 3].map((id) => span(T0 + id, attributes(), { id, parent: 1 }));
    const sum = span(T0, attributes(undefined, { "gen_ai.usage.output_tokens": 100 }), { id: 1 });
    for (const bodies of [[exported(sum, ...calls)], [exported(...calls), exported(sum), exported(sum, ...calls)]]) {
      expect((await turnsAfter(...bodies)).map(({ output_tokens }) => output_tokens)).toEqual([50, 50]);
    }
  });

  test("a call made by a tool of another call is its own", async () => {
    const tool = span(T0 + 1, { "gen_ai.operation.name": "execute_tool" }, { id: 2, parent: 1 });
    const nested = span(T0 + 2, attributes(undefined, { "gen_ai.usage.output_tokens": 70 }), { id: 3, parent: 2 });
    expect(await turnsAfter(exported(outer, tool, nested))).toHaveLength(2);
  });
});

test("query parameters fill in what a record lacks, and a bad one refuses the post", async () => {
  const report = await post(
    app,
    [turn({ ts: T0 }), turn({ ts: T0 + 1, billing: "paid" })],
    "service=filled&billing=Free&tag.lang=zh&id=x",
  );
  expect(report.warnings).toEqual(['the query parameter "id" was ignored']);
  expect(await turnsOf(app, "filled")).toMatchObject([{ billing: "free", tags: { lang: "zh" } }, { billing: "paid" }]);
  await expect(post(app, [turn()], "billing=gratis")).rejects.toMatchObject({
    status: 400,
    message: expect.stringContaining("billing"),
  });
});

test("a key that is tied to a service sends for no other", async () => {
  const shipped = { log: JSON.stringify(turn()), kubernetes: { container_name: "other" } };
  const report = await post(app, [turn(), shipped, turn({ service: "other" })], "", { service: "tied" });
  expect(report).toMatchObject({
    accepted: 2,
    errors: [{ line: 3, field: "service", message: expect.stringContaining('only for the service "tied"') }],
  });
  expect([await turnsOf(app, "tied"), await turnsOf(app, "other")].map(({ length }) => length)).toEqual([2, 0]);
  await expect(post(app, [turn()], "service=other", { service: "tied" })).rejects.toMatchObject({ status: 403 });
});

test("the answer lists the first hundred errors in order", async () => {
  const report = await post(app, [codexUsage(T0, 1), ...Array(150).fill({ stop_reason: "stop" })], "service=errors");
  expect(report.rejected).toBe(151);
  expect(report.errors.map(({ line }) => line)).toEqual(Array.from({ length: 100 }, (_, n) => n + 1));
});
