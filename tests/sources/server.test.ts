import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, describe, expect, test } from "vitest";
import { span, traces } from "../formats/otlp-exports";
import { iso, T0 } from "../formats/read";
import { startCommand } from "../support/command";
import { INGEST_KEY, ndjson, TestServer } from "../support/server";

const server = await TestServer.start();
afterAll(() => server.close());

const ts = iso(T0);
const rulesFrom = (pairs) => Object.entries(pairs).map(([from, to]) => ({ from, to }));
const saveRules = (service, pairs) => server.write("PUT", "mappings", { service, rules: rulesFrom(pairs) });
const post = async (body, service) => (await server.post(body, { service })).json();
const listTurns = async (service) => (await server.read("turns", { service, from: "2020-01-01" })).turns.reverse();

/** Without the fields that are absent, and those about the price list. */
async function storedTurns(service) {
  const isSaid = ([field, value]) =>
    !/^(price|cost_[^u]|service$|type|attempt|judged)/.test(field) && value !== null && JSON.stringify(value) !== "{}";
  return (await listTurns(service)).map((turn) => Object.fromEntries(Object.entries(turn).filter(isSaid)));
}

async function send(text, service) {
  const file = join(server.dataDir, `${service}.txt`);
  writeFileSync(file, text);
  const run = startCommand(server.url, ["send", "--service", service, file]);
  return { code: await run.exited, output: run.output };
}

describe("a line sent again after its mapping changed replaces its turn", () => {
  const line = { model: "m", stop_reason: "stop", meter: { a: 1, b: 2 } };
  const own = { llm: "m", meter: { a: 1, b: 2 } };
  const vector = (inner, offset) => ({
    timestamp: ts,
    source_type: "file",
    file: `/a.log.${offset}`,
    offset,
    ...inner,
  });
  const response = {
    id: "c1",
    created: T0 / 1000 - 5,
    choices: [{ finish_reason: "stop" }],
    usage: { completion_tokens: 2 },
  };
  const out = "output_tokens";

  test.each([
    ["bare", () => ({ ts, ...line }), {}, { "meter.b": out }],
    ["in a message", () => ({ ts, message: line }), {}, { "message.meter.b": out }],
    [
      "with every path from the outside",
      () => ({ ts, message: line }),
      {},
      { "message.model": "model", "message.meter.b": out },
    ],
    [
      "from inner to outer paths",
      () => ({ ts, host: "h", env: "e", message: own }),
      { llm: "model", "meter.a": out },
      { "message.llm": "model", "message.meter.b": out },
    ],
    [
      "carried by a shipper",
      (n) => vector({ message: JSON.stringify(own) }, n),
      { llm: "model", "meter.a": out },
      { "message.llm": "model", "message.meter.b": out },
    ],
    ["merged by a shipper", (n) => vector(line, n), {}, { "meter.b": out }],
    ["with a response", () => ({ ts, ...line, raw: JSON.stringify(response) }), {}, { raw: "response" }],
    ["with its time spelt twice", () => ({ ts, epoch: T0, ...line }), {}, { epoch: "ts", "meter.b": out }],
  ])("%s", async (service, write, before, after) => {
    for (const [reading, rules] of [before, after].entries()) {
      await saveRules(service, rules);
      expect(await post(ndjson([write(reading)]), service)).toMatchObject({ accepted: 1 });
    }
    expect(await storedTurns(service)).toMatchObject([{ ts, model: "m", output_tokens: 2 }]);
  });

  test("and two calls with one message and one time stay two", async () => {
    await saveRules("alike", { llm: "model", out });
    for (const n of [1, 2]) await post(ndjson([{ ts, llm: "m", out: n, msg: "done a=1 b=2" }]), "alike");
    expect(await listTurns("alike")).toHaveLength(2);
  });

  test("in a table, whether it is posted or sent by the command", async () => {
    const table = `Turns\nts;model;stop_reason;Spent;note\n${ts};m;stop;2.000;"two\nlines"\n${ts};m;stop;x;`;
    await post(table, "table");
    await saveRules("table", { Spent: out });
    expect((await send(table, "table")).output).toContain(
      'table.txt:5: output_tokens: expected a whole number, got "x"',
    );
    expect((await storedTurns("table")).map((turn) => turn.output_tokens).sort()).toEqual([2000, undefined]);
  });
});

test("unread counts are named in the answer, by the command and on Sources, until a mapping is saved", async () => {
  const line = JSON.stringify({ ts, model: "m", stop_reason: "stop", meter: { tokens_in: 900, tokens_out: 80 } });
  const paths = ["meter.tokens_in", "meter.tokens_out"];
  const unreadPaths = async () => (await server.read("sources", { service: "half" })).sources[0].unread_paths;
  expect((await post(line, "half")).warnings).toEqual([expect.stringContaining(paths.join(", "))]);
  expect((await send(line, "half")).output).toContain(`${paths.join(", ")}. Paste a line on ${server.url}/sources`);
  expect(await unreadPaths()).toEqual(paths);

  const { proposals } = await server.write("POST", "sources/preview", { text: line, service: "half" });
  await server.write("PUT", "mappings", { service: "half", rules: proposals.map(({ rule }) => rule) });
  expect((await post(line, "half")).warnings).toEqual([]);
  expect(await unreadPaths()).toEqual([]);
  expect(await storedTurns("half")).toMatchObject([{ input_tokens: 900, output_tokens: 80 }]);
});

test("and in OTLP's partial success", async () => {
  const attributes = {
    "gen_ai.operation.name": "chat",
    "gen_ai.request.model": "m",
    "gen_ai.request.max_tokens": 9,
    "acme.tokens_in": 5,
  };
  const body = JSON.stringify(traces([span(T0, attributes)]));
  const answer = await server.request("/v1/traces?service=spans", { method: "POST", key: INGEST_KEY, body });
  expect((await answer.json()).partialSuccess.errorMessage).toContain("not read: attributes.acme.tokens_in. ");
});

test("the command refuses a table of totals with no amounts in a few lines", async () => {
  const rows = Array.from({ length: 300 }, (_, n) => `2026-03-01,m${n},40,9,9`);
  const { code, output } = await send(
    ["date,model,requests,prompt_tokens,completion_tokens", ...rows].join("\n"),
    "totals",
  );
  expect([code, output.match(/sums many calls/g)?.length]).toEqual([1, 3]);
  expect(await listTurns("totals")).toEqual([]);
});

describe("OpenRouter", () => {
  const exported = [
    "generation_id,created_at,cost_total,cost_web_search,cost_cache,cost_file_processing,byok_usage_inference,tokens_prompt,tokens_completion,tokens_reasoning,tokens_cached,model_permaslug,provider_name,variant,cancelled,streamed,user,finish_reason_raw,finish_reason_normalized,generation_time_ms,time_to_first_token_ms,app_name,api_key_name",
    "gen-1,2026-03-01 10:00:00.250,0.5,,-0.1,,0,1000,16,19,600,acme/large,Acme,standard,false,true,u1,MAX_TOKENS,length,5000,700,Notes,prod",
    "gen-2,2026-03-01 10:01:00.000,0.125,,,,2.5,2000,30,0,0,acme/large,Acme,standard,true,true,,,,900,,,",
  ].join("\n");
  const common = { model: "acme/large", provider: "Acme" };

  test("its activity export is read in UTC, whatever zone is given, and counts once", async () => {
    for (const _ of [1, 2]) await server.post(exported, { service: "export", tz: "Asia/Seoul" });
    expect(await storedTurns("export")).toEqual([
      {
        ...{
          ...common,
          id: "gen-1",
          ts: "2026-03-01T10:00:00.250Z",
          user: "u1",
          stop_reason: "MAX_TOKENS",
          outcome: "truncated",
        },
        ...{ input_tokens: 1000, cache_read_tokens: 600, output_tokens: 16, reasoning_tokens: 16, cost_usd: 0.5 },
        ...{ duration_ms: 5000, ttft_ms: 700, tags: { app: "Notes", key: "prod" } },
      },
      {
        ...{ ...common, id: "gen-2", ts: "2026-03-01T10:01:00.000Z", stop_reason: "cancelled", outcome: "aborted" },
        ...{
          input_tokens: 2000,
          cache_read_tokens: 0,
          output_tokens: 30,
          reasoning_tokens: 0,
          cost_usd: 2.625,
          duration_ms: 900,
        },
      },
    ]);
  });

  test("a row replaces the copy that was stored without its time", async () => {
    await server.send([{ id: "gen-1", model: "acme/large", output_tokens: 16 }], { service: "untimed" });
    await post(exported, "untimed");
    expect((await listTurns("untimed")).map(({ id, input_tokens }) => [id, input_tokens])).toEqual([
      ["gen-2", 2000],
      ["gen-1", 1000],
    ]);
  });

  test("a generation has its native counts, and is one turn with its response", async () => {
    const response = {
      id: "gen-3",
      created: T0 / 1000,
      model: "acme/large",
      choices: [{ finish_reason: "stop", message: { content: "Hi" } }],
    };
    const data = {
      ...{ id: "gen-3", created_at: iso(T0 + 400), model: "acme/large", provider_name: "Acme", finish_reason: "stop" },
      ...{
        tokens_prompt: 9,
        tokens_completion: 9,
        native_tokens_prompt: 11,
        native_tokens_completion: 4,
        native_tokens_cached: null,
      },
      ...{
        total_cost: 0.25,
        upstream_inference_cost: 0.25,
        is_byok: false,
        streamed: true,
        latency: 300,
        generation_time: 800,
      },
    };
    for (const line of [response, { data }, data]) await post(JSON.stringify(line), "generation");
    expect(await storedTurns("generation")).toEqual([
      {
        ...{ ...common, id: "gen-3", ts, stop_reason: "stop", outcome: "complete", text_length: 2, tool_calls: 0 },
        ...{ input_tokens: 11, output_tokens: 4, cost_usd: 0.25, duration_ms: 800, ttft_ms: 300 },
      },
    ]);
  });
});

test.each(["csv", "ndjson"])("Turnlog's own %s export, sent back in, gives the same turns", async (format) => {
  const service = `again-${format}`;
  const counts = { input_tokens: 9000, cache_read_tokens: 100, cache_write_tokens: 2000, output_tokens: 500 };
  const turns = [
    {
      model: "claude-opus-4-6",
      stop_reason: "end_turn",
      ...counts,
      cache_write_1h_tokens: 1500,
      extra_usage: { web_searches: 2 },
    },
    {
      model: "gpt-5",
      stop_reason: "length",
      ...counts,
      service_tier: "flex",
      ttft_ms: 80,
      context_tokens: 5000,
      text_length: 0,
    },
    {
      model: "gpt-5",
      stop_reason: "stop",
      ...counts,
      cost_usd: 1.125,
      charged: 2.125,
      attempt: 2,
      billing: "refunded",
    },
    {
      model: "@cf/own",
      user: "+4915",
      route: "=sum",
      session: "-1",
      tags: { lang: 'z"h,\n' },
      output_tokens: 3,
      id: "c1",
    },
    { model: "gpt-5", input_tokens: 9000, error: '429 Too many requests for "ann"' },
    { model: "gpt-5", input_tokens: 9000, error: "No", http_status: 400 },
  ];
  await server.send(
    turns.map((turn, n) => ({ ...turn, ts: T0 + n })),
    { service },
  );
  const before = await listTurns(service);
  const text = await (await server.request(`/api/v1/turns?service=${service}&format=${format}`)).text();
  const copy = text.replaceAll(service, `${service}-copy`);
  for (const body of [text, copy]) expect(await post(body, "other")).toMatchObject({ accepted: 6, warnings: [] });
  expect(await listTurns(service)).toEqual(before);
  expect(await listTurns(`${service}-copy`)).toEqual(before.map((turn) => ({ ...turn, service: `${service}-copy` })));
});
