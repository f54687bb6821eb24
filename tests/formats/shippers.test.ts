import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parseLogfmt } from "@/lib/formats/logfmt";
import { logfmt, openAiChat } from "./examples";
import { iso, lineOf, read, recordOf, recordsOf, T0 } from "./read";

const turn = { ts: iso(T0), model: "m", stop_reason: "length", output_tokens: 9 };
const line = JSON.stringify(turn);
const later = T0 + 60_000;

describe("envelopes", () => {
  test.each([
    [
      "Vector",
      { timestamp: iso(later), message: line, host: "h1", file: "/a.log", source_type: "file" },
      { instance: "h1" },
    ],
    [
      "Vector on Kubernetes",
      {
        timestamp: iso(later),
        message: line,
        kubernetes: { pod_name: "p1", container_name: "c", pod_labels: { "app.kubernetes.io/name": "chat" } },
      },
      { instance: "p1", service: "chat" },
    ],
    [
      "Vector with the line merged in",
      { timestamp: iso(later), source_type: "file", ...turn, ts: undefined, time: iso(T0) },
      {},
    ],
    [
      "Fluent Bit",
      { date: later / 1000, log: `${line}\n`, kubernetes: { pod_name: "p1", container_name: "c" } },
      { instance: "p1", service: "c" },
    ],
    [
      "Fluent Bit with merge_log",
      { date: later / 1000, log: line, ...turn, kubernetes: { pod_name: "p1" } },
      { instance: "p1" },
    ],
    [
      "Fluent Bit around Docker",
      { date: later / 1000, log: JSON.stringify({ log: line, stream: "stdout", time: iso(later) }) },
      {},
    ],
    ["Fluent Bit around a Kubernetes log", { date: later / 1000, log: `${iso(later)} stdout F ${line}` }, {}],
    ["Fluentd", { message: line, env: "prod" }, { env: "prod" }],
    [
      "Logstash",
      { "@timestamp": iso(later), "@version": "1", message: line, host: { name: "h1" }, log: { file: { path: "/a" } } },
      { instance: "h1" },
    ],
    ["pino", { level: 30, time: T0, hostname: "h1", ...turn, ts: undefined, msg: "a=1 b=2" }, { instance: "h1" }],
    ["winston", { level: "info", message: "turn done", ...turn }, {}],
    ["winston given an object", { level: "info", message: turn }, {}],
    ["logfmt inside", { date: later / 1000, log: logfmt(turn) }, {}],
    [
      "a response inside",
      {
        date: later / 1000,
        log: JSON.stringify({ ...turn, reasoning_tokens: 0, response: openAiChat({ id: "a", ts: T0, text: "" }) }),
      },
      { input_tokens: 1000 },
    ],
  ])("%s", async (_name, body, expected) => expect(await recordOf(body)).toMatchObject({ ...turn, ...expected }));

  test("the record outranks the query, and the query the envelope", async () => {
    const kubernetes = { pod_name: "pod", container_name: "container" };
    const records = await recordsOf(
      [
        { kubernetes, log: line },
        { kubernetes, log: JSON.stringify({ ...turn, service: "own", instance: "mine" }) },
      ],
      { service: "query" },
    );
    expect(records).toMatchObject([
      { service: "query", instance: "pod" },
      { service: "own", instance: "mine" },
    ]);
  });

  test("the envelope's time stands in only where the line has none", async () => {
    expect((await recordOf({ date: later / 1000, log: JSON.stringify({ ...turn, ts: undefined }) })).ts).toBe(
      iso(later),
    );
  });

  test("an ordinary line inside is skipped, and a broken one rejected", async () => {
    expect(
      await read([{ log: "listening on 3000" }, { log: '{"level":"info"}' }, { log: line.slice(0, 30) }]),
    ).toMatchObject({ skipped: 2, rejected: 1 });
  });
});

describe("logfmt", () => {
  test("takes a leading time, quotes, nil and tags", async () => {
    const text = `${iso(T0)} INFO turn done model=m stop_reason=length route="a \\"b\\" x=1" error=<nil> tag.lang=zh`;
    expect(await recordOf(text)).toMatchObject({
      ts: iso(T0),
      route: 'a "b" x=1',
      outcome: "truncated",
      tags: { lang: "zh" },
    });
  });

  test("reads back whatever was written", async () => {
    const pairs = fc.dictionary(fc.stringMatching(/^[a-z][a-z_.]{0,8}$/), fc.string({ unit: "grapheme" }), {
      minKeys: 2,
    });
    await fc.assert(
      fc.property(pairs, (written) => {
        const text = Object.entries(written).map(([key, value]) => `${key}=${JSON.stringify(value)}`);
        expect({ ...parseLogfmt(text.join(" ")) }).toEqual({ ...written });
      }),
      { seed: 4, numRuns: 500 },
    );
  });

  test("prose with commas above it does not make it a table", async () => {
    expect(await read(`Loaded model, session, tokenizer\n${logfmt(turn)}`)).toMatchObject({ accepted: 1, skipped: 1 });
  });
});

describe("tables", () => {
  const expected = { ts: "2026-02-01T14:05:00.000Z", model: "m", output_tokens: 1500, cost_usd: 0.25 };
  test.each([
    ["plain", "ts,model,output_tokens,cost_usd\n2026-02-01T14:05:00Z,m,1500,0.25"],
    [
      "titled, with a mark and blank rows",
      '\ufeffTurn export,,,\r\nService,chat,Env,prod\r\n\r\nTime,Model,Output Tokens,Cost USD\r\n,,,\r\n2026-02-01 14:05,m,"1,500",$0.25\r\n',
    ],
    ["German", "sep=;\nTime;Model;Output Tokens;Cost USD\n01.02.2026 14:05:00;m;1.500;0,25"],
    ["tabs", "ts\tmodel\toutput_tokens\tcost_usd\troute\n2026/02/01 2:05 PM\tm\t1500.0\t0.25\tNULL"],
    ["old Mac", "ts,model,output_tokens,cost_usd\r2026-02-01T14:05:00Z,m,1500,0.25\r"],
    [
      "two files joined",
      "ts,model,output_tokens,cost_usd\nts,model,output_tokens,cost_usd\n2026-02-01T14:05:00Z, m ,1500,0.25",
    ],
  ])("%s", async (_name, text) => expect(await recordOf(text, { tz: "UTC" })).toMatchObject(expected));

  test("a cell over several lines keeps the line numbers right", async () => {
    const { lines } = await read(
      'model,text,output_tokens\nm,"one\n{""two"": 2}",5\nm,5" disk,6\nm,x,many\nm,a,1,2\nm,"open,7\nm,x,8',
    );
    expect(lines.map(({ line, verdict }) => `${line} ${verdict}`)).toEqual([
      "2 accepted",
      "4 accepted",
      "5 rejected",
      "6 rejected",
      "7 rejected",
    ]);
    expect(lines[0].records[0].text_length).toBe(14);
  });

  test("what could be read in two ways is not guessed", async () => {
    const dated = "ts,model,output_tokens\n01/02/2026 10:00,m,5";
    expect((await lineOf(dated)).reason).toContain("day first or month first");
    expect((await recordOf(dated, { dates: "mdy", tz: "UTC" })).ts).toBe("2026-01-02T10:00:00.000Z");
    expect((await lineOf("model,stop_reason,output_tokens\nm,stop,2.000")).reason).toContain("thousands or a fraction");
  });

  test("columns that Turnlog does not know are shown, so that they can be mapped", async () => {
    expect(await lineOf("When,In,Out\n2026-02-01,374,44")).toMatchObject({
      verdict: "skipped",
      format: "CSV",
      keys: [{ path: "When" }, { path: "In" }, { path: "Out" }],
    });
  });
});

describe("mappings", () => {
  const rules = [
    { from: "llm.name", to: "model" },
    { from: "usage.out", to: "output_tokens" },
    { from: "ends[0].why", to: "stop_reason" },
    { from: "plan", equals: "trial", to: "billing", value: "free" },
    { from: "plan", to: "billing", value: "paid" },
    { from: "msg", equals: "boot", to: "type", value: "startup" },
    { from: "ctx", to: "context_window" },
    { from: "locale", to: "tag.lang" },
  ];
  const own = {
    llm: { name: "m" },
    usage: { out: 7 },
    ends: [{ why: "length" }],
    plan: "trial",
    locale: "zh",
    tags: { a: "b" },
  };

  test("copy nested fields and set values, the first rule winning", async () => {
    expect(
      await recordsOf([own, { ...own, plan: "pro" }, { msg: "boot", ctx: 8192 }, { msg: "idle" }], { rules }),
    ).toMatchObject([
      { model: "m", output_tokens: 7, outcome: "truncated", billing: "free", tags: { a: "b", lang: "zh" } },
      { billing: "paid" },
      { type: "startup", context_window: 8192 },
    ]);
  });

  test("apply inside envelopes and to flat formats, and only to their own service", async () => {
    for (const body of [{ log: JSON.stringify(own) }, "llm.name=m usage.out=7", "llm.name,usage.out\nm,7"]) {
      expect(await recordOf(body, { rules })).toMatchObject({ model: "m", output_tokens: 7 });
    }
    expect((await lineOf({ ...own, service: "other" }, { rules, service: "mine" })).verdict).toBe("skipped");
  });
});

test.each([
  [{ module: "event", session: "s", msg: "turn done" }],
  [{ name: "chat", attributes: ["fast"] }],
  [{ tokens: { cache: { read: 1 } } }],
  [{ usage: { prompt_tokens: 5, completion_tokens: 1 } }],
  [{ response: { status: 200, error: "none" }, log: { level: 1 }, message: { role: "assistant" } }],
])("a native turn that happens to have %j is still read as it says", async (extra) => {
  expect(await recordOf({ ...turn, text: "four", ...extra })).toMatchObject({ ...turn, text_length: 4 });
});

test("colours in a console's logfmt are passed over", async () => {
  expect(
    await recordOf("\x1b[36mINFO\x1b[0m done \x1b[36mmodel\x1b[0m=m \x1b[36moutput_tokens\x1b[0m=9"),
  ).toMatchObject({ model: "m" });
});

test.each([
  ['{"model": "m", "cost_usd": NaN}', "NaN or Infinity"],
  ["{'model': 'm'}", "single quotes"],
  ['{"model": "m",}', "comma before a closing bracket"],
])("%s is rejected with its cause", async (text, cause) => expect((await lineOf(text)).reason).toContain(cause));
