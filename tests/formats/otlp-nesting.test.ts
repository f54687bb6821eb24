import * as fc from "fast-check";
import { afterAll, describe, expect, test } from "vitest";
import { FrameReader } from "@/lib/ingest/frame-reader";
import { readContextOf } from "@/lib/ingest/read-context";
import { mergePieces } from "@/lib/records/pieces";
import { isSpent, rowKey } from "@/lib/records/spans/merge";
import { TestServer } from "../support/server";
import { logs, postExport, scopedTraces, span, storedTurns, traces } from "./otlp-exports";
import { iso, T0 } from "./read";

const server = await TestServer.start();
afterAll(() => server.close());

const HOUR = 3_600_000;
const usage = (input, output) => ({ "gen_ai.usage.input_tokens": input, "gen_ai.usage.output_tokens": output });
const labelled = (operation, more) => ({
  "gen_ai.operation.name": operation,
  "gen_ai.request.model": "gpt-4o",
  ...more,
});
const chat = (input, output, more = {}) => labelled("chat", { ...usage(input, output), ...more });
const agent = (input, output, more = {}) => labelled("invoke_agent", { ...usage(input, output), ...more });

// A trace is drawn as what really happened, and then written as the spans that instrumentations would make of it.
const wrapper = fc.constantFrom("same", "same", "uncounted", "across a gap");
const call = fc.record({
  output: fc.constantFrom(50, 50, 70),
  wrappers: fc.array(wrapper, { maxLength: 4 }),
  hasId: fc.boolean(),
});
const summed = fc.record({
  calls: fc.array(call, { minLength: 2, maxLength: 4 }),
  sums: fc.integer({ min: 1, max: 2 }),
});
const { work } = fc.letrec((tie) => ({
  work: fc.oneof(
    { maxDepth: 2 },
    call,
    summed,
    fc.record({ alone: fc.integer({ min: 200, max: 900 }) }),
    fc.record({
      steps: fc.array(tie("work"), { minLength: 1, maxLength: 3 }),
      between: fc.constantFrom("nothing", "a plain span", "a lost span"),
    }),
  ),
}));

function writeTrace(works, trace) {
  const spans = [];
  const expected = [];
  let [ids, clock] = [0, T0];
  function tick() {
    clock += 10;
    return clock;
  }
  /** Gives the output of all the calls inside. */
  function around(parent, scope, attributes, inside) {
    const [id, start] = [++ids, tick()];
    const output = inside(id);
    const duration = tick() - start;
    if (attributes) spans.push([scope, span(start, attributes(output), { trace, id, parent, duration })]);
    return output;
  }
  const counts = (output) => chat(20 * output, output, { "gen_ai.response.finish_reasons": ["stop"] });
  function write(work, parent) {
    if (work.alone) {
      expected.push(`remainder ${work.alone} unknown`);
      return around(
        parent,
        "agents",
        (output) => agent(20 * output, output),
        () => work.alone,
      );
    }
    if (work.steps) {
      const steps = (id) => work.steps.reduce((sum, step) => sum + write(step, id), 0);
      const between = (id) => around(id, "app", work.between === "a plain span" && (() => ({})), steps);
      return around(
        parent,
        "agents",
        (output) => agent(20 * output, output),
        work.between === "nothing" ? steps : between,
      );
    }
    if (work.calls) {
      const each = (id) => work.calls.reduce((sum, one) => sum + write(one, id), 0);
      return around(parent, "sums", counts, work.sums === 1 ? each : (id) => around(id, "sums", counts, each));
    }
    const [outermost, ...rest] = work.wrappers;
    if (!outermost) {
      expected.push(`null ${work.output} truncated`);
      const more = {
        "gen_ai.response.finish_reasons": ["length"],
        "gen_ai.response.id": work.hasId ? `r${trace}-${ids}` : "",
      };
      return around(
        parent,
        "client",
        (output) => ({ ...counts(output), ...more }),
        () => work.output,
      );
    }
    // Counts can show two spans to be one across a gap only if both have them.
    const hasGap = outermost === "across a gap" && rest[0] !== "uncounted";
    const inner = (id) => write({ ...work, wrappers: rest }, id);
    const attributes = outermost === "uncounted" ? () => labelled("chat", {}) : counts;
    return around(
      parent,
      `layer ${rest.length}`,
      attributes,
      hasGap ? (id) => around(id, "http", () => ({}), inner) : inner,
    );
  }
  if (works.length === 1) write(works[0], 0);
  else
    around(
      0,
      "app",
      () => ({}),
      (root) => works.map((each) => write(each, root)),
    );
  return { spans, expected: expected.sort() };
}

/** Any order, cut into exports anywhere, with some sent again along the way. */
const deliveries = fc.record({
  works: fc.array(work, { minLength: 1, maxLength: 2 }),
  steps: fc.iterator(fc.noBias(fc.record({ pick: fc.nat(999), ends: fc.boolean(), again: fc.nat(40) })), {
    minLength: Infinity,
  }),
});

function deliver({ works, steps }, trace) {
  const { spans, expected } = writeTrace(works, trace);
  const exports = [[]];
  while (spans.length > 0) {
    const { pick, ends, again } = steps.next().value;
    exports.at(-1).push(...spans.splice(pick % spans.length, 1));
    if (again < 8) exports.push([...exports[again % exports.length]]);
    if (ends && spans.length > 0) exports.push([]);
  }
  return { exports: exports.map((some) => scopedTraces(some)), expected };
}

const summarise = (turns) =>
  turns.map((turn) => `${turn.purpose ?? null} ${turn.output_tokens} ${turn.outcome}`).sort();

async function piecesIn(body) {
  const pieces = [];
  const hear = ({ arrivals = [] }) => pieces.push(...arrivals.map(({ record, piece }) => ({ turn: record, piece })));
  const context = readContextOf(new URLSearchParams(), () => undefined);
  await new FrameReader(context, { mappings: new Map() }, { hear }).read([{ kind: "json", line: 1, value: body }]);
  return pieces;
}

describe("each call of a trace counts once, in any order and any batches", () => {
  test("by the rules of merging", async () => {
    await fc.assert(
      fc.property(deliveries, async (delivery) => {
        const { exports, expected } = deliver(delivery, 1);
        const rows = new Map();
        const live = () => structuredClone([...rows.values()]).filter((row) => !isSpent(row));
        for (const body of exports)
          for (const row of mergePieces(live(), await piecesIn(body))) rows.set(rowKey(row), row);
        expect(summarise(live())).toEqual(expected);
      }),
      { seed: 21, numRuns: 400 },
    );
  });

  test("in the built server, where what was merged away is in no figure", async () => {
    const sample = await fc.sample(deliveries, { seed: 22, numRuns: 12 });
    const drawn = sample.map((delivery, index) => deliver(delivery, index + 1));
    await Promise.all(
      drawn.map(async ({ exports }) => {
        for (const body of exports) await postExport(server, body, "drawn");
      }),
    );
    const expected = drawn.flatMap((each) => each.expected).sort();
    expect(summarise(await storedTurns(server, "drawn"))).toEqual(expected);
    const query = { service: "drawn", from: "2020-01-01" };
    const output = expected.reduce((sum, each) => sum + Number(each.split(" ")[1]), 0);
    // gpt-4o lists at $2.50 and $10 a million, and each call has twenty times its output for input.
    expect((await server.read("cost", query)).total).toMatchObject({
      turns: expected.length,
      cost_usd: expect.closeTo((output * (20 * 2.5 + 10)) / 1e6, 6),
    });
    expect((await server.read("windows", query)).rows).toMatchObject([{ model: "gpt-4o", turns: expected.length }]);
  });
});

let traceIds = 100;
/** Each span in an export of its own. Gives the turns of a new trace and service. */
async function turnsAfter(spans, order = spans.keys()) {
  const trace = ++traceIds;
  for (const index of order) {
    const [attributes, place, ts = T0] = spans[index];
    await postExport(server, traces([span(ts, attributes, { trace, ...place })]), `s${trace}`);
  }
  return storedTurns(server, `s${trace}`);
}

test("a turn that a late span merges away stays gone, also when refunded or sent again", async () => {
  const more = { "turnlog.billing": "refunded", "session.id": "late", "user.id": "late" };
  const spans = [1, 2, 3].map((depth) => [chat(1000, 100, more), { id: depth + 1, parent: depth }, T0 + depth]);
  expect(await turnsAfter(spans, [0, 2])).toHaveLength(2);
  expect(await turnsAfter(spans, [0, 2, 1, 0, 2, 1])).toMatchObject([{ output_tokens: 100, billing: "refunded" }]);
  const query = { service: `s${traceIds}`, from: "2020-01-01" };
  expect((await server.read("turns", { ...query, only: "with_readings" })).turns).toHaveLength(1);
  const exported = await (await server.request(`/api/v1/turns?format=ndjson&${new URLSearchParams(query)}`)).text();
  expect(exported.trim().split("\n")).toHaveLength(1);
});

test("a span that took its parent's counts gives them up to the sibling that has them", async () => {
  const spans = [
    [chat(1000, 100), { id: 1 }],
    [labelled("chat", {}), { id: 2, parent: 1 }],
    [chat(1000, 100), { id: 3, parent: 1 }, T0 + 1],
  ];
  expect((await turnsAfter(spans)).map((turn) => turn.output_tokens).sort()).toEqual([100, null]);
});

test("alike calls under different spans that never arrive stay apart", async () => {
  expect(await turnsAfter([2, 3].map((id) => [chat(1000, 1), { id, parent: id + 10 }]))).toHaveLength(2);
});

test("the fuller counts win where one instrumentation leaves out the cache or the reasoning", async () => {
  const whole = chat(1000, 300, { "gen_ai.usage.cache_read.input_tokens": 900, "gen_ai.usage.reasoning_tokens": 200 });
  expect(
    await turnsAfter([
      [chat(100, 100), { id: 2, parent: 1 }],
      [whole, { id: 1 }],
    ]),
  ).toMatchObject([{ input_tokens: 1000, cache_read_tokens: 900, output_tokens: 300, reasoning_tokens: 200 }]);
});

test("a server's short ids do not make one call of two", async () => {
  for (const trace of [1, 2]) {
    const attributes = chat(100 * trace, 10 * trace, { "gen_ai.response.id": "chatcmpl-7" });
    await postExport(server, traces([span(T0 + trace, attributes, { trace: 50 + trace })]), "short");
  }
  expect(await storedTurns(server, "short")).toHaveLength(2);
});

test("a traced line with no time of its own counts once, however long after its first copy", async () => {
  const untimed = { ...span(T0, chat(10, 5), { trace: 60 }), startTimeUnixNano: "0", endTimeUnixNano: "0" };
  const first = span(T0 - 72 * HOUR, chat(10, 5), { trace: 60 });
  for (const each of [first, untimed]) await postExport(server, traces([each]), "untimed");
  const chunk = {
    id: "a",
    object: "chat.completion.chunk",
    model: "m",
    trace_id: "t",
    choices: [{ finish_reason: "stop" }],
  };
  for (const ts of [T0, undefined]) await server.send([{ ...chunk, ts }], "service=untimed");
  expect((await storedTurns(server, "untimed")).map(({ ts }) => ts)).toEqual([iso(T0 - 72 * HOUR), iso(T0)]);
});

describe("an agent's span", () => {
  test("that alone has usage counts in cost, at the base rate, and in no rate or prompt size", async () => {
    const more = { "gen_ai.request.model": "claude-sonnet-4-5", "gen_ai.response.finish_reasons": ["length"] };
    expect(await turnsAfter([[agent(1_000_000, 10_000, more), { id: 1 }]], [0, 0])).toMatchObject([
      { purpose: "remainder", stop_reason: null, judged: false, input_tokens: 1_000_000, cost_usd: 3.15 },
    ]);
    const { rows } = await server.read("windows", { service: `s${traceIds}` });
    expect(rows.flatMap((row) => [row.peak_context, row.largest_accepted]).filter(Boolean)).toEqual([]);
  });

  test("gives way to a call that it made hours after it began, under a span that never arrives", async () => {
    const spans = [
      [agent(1000, 100), { id: 2, parent: 1, duration: 5 * HOUR }],
      [chat(1000, 100), { id: 4, parent: 3 }, T0 + 4 * HOUR],
    ];
    for (const order of [
      [0, 1, 0],
      [1, 0],
    ]) {
      expect(await turnsAfter(spans, order)).toMatchObject([{ purpose: null }]);
    }
  });

  test("gives way to a call that another service made for it", async () => {
    await postExport(server, traces([span(T0, agent(1000, 100), { trace: 70 })]), "caller");
    await postExport(server, traces([span(T0, chat(1000, 100), { trace: 70, id: 3, parent: 2 })]), "gateway");
    expect(
      [await storedTurns(server, "caller"), await storedTurns(server, "gateway")].map(({ length }) => length),
    ).toEqual([0, 1]);
  });

  test("counts beside a call that ran next to it, or that has no usage", async () => {
    const spans = [
      [agent(1000, 100), { id: 2, parent: 1 }],
      [chat(10, 5), { id: 3, parent: 1 }],
      [labelled("chat", {}), { id: 4, parent: 2 }],
    ];
    expect(summarise(await turnsAfter(spans))).toEqual([
      "null 5 unknown",
      "null null unknown",
      "remainder 100 unknown",
    ]);
  });

  test("of the AI SDK never counts, since its calls may be in other traces", async () => {
    const [outer, inner] = ["", ".doGenerate"].map((step, trace) => {
      const attributes = { "ai.operationId": `ai.generateText${step}`, "ai.model.id": "m", ...usage(14, 20) };
      return span(T0, attributes, { trace: 90 + trace });
    });
    expect(await postExport(server, traces([inner, outer]), "unlinked")).toEqual({});
    expect(await storedTurns(server, "unlinked")).toMatchObject([{ purpose: null, output_tokens: 20 }]);
  });

  test("that names no model is reported as skipped", async () => {
    const body = traces([span(T0, { "openinference.span.kind": "AGENT", "llm.token_count.completion": 9 })]);
    expect(await postExport(server, body, "modelless")).toEqual({
      partialSuccess: { rejectedSpans: "0", errorMessage: expect.stringContaining("has usage but no model") },
    });
    expect(JSON.stringify(await server.read("sources", { service: "modelless" }))).toContain("has usage but no model");
  });
});

test("the events of a reply add to their span's turn, before it or after, and are no turn themselves", async () => {
  const parts = [[], [{ type: "text", content: "Yes" }], [{ type: "tool_call", name: "f", arguments: "{}" }]];
  for (const [trace, order] of [
    [80, [0, 1, 2, 3, 1]],
    [81, [3, 2, 1, 0, 2, 3]],
  ]) {
    const call = span(T0, chat(10, 5, { "gen_ai.response.finish_reasons": ["stop"] }), { trace });
    const { traceId, spanId } = call;
    const eventName = "gen_ai.client.inference.operation.details";
    const events = parts.map((parts) =>
      logs([{ ts: T0 + 9, traceId, spanId, eventName, attributes: { "gen_ai.output.messages": [{ parts }] } }]),
    );
    for (const index of order) {
      await postExport(server, events[index] ?? traces([call]), `r${trace}`);
      if (index === 0 && trace === 80) expect(await storedTurns(server, "r80")).toEqual([]);
    }
    expect(await storedTurns(server, `r${trace}`)).toMatchObject([
      { ts: iso(T0), model: "gpt-4o", text_length: 3, tool_calls: 1, outcome: "tool_call" },
    ]);
  }
});
