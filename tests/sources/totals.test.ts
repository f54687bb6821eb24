import { expect, test } from "vitest";
import { lineOf, read, recordsOf } from "../formats/read";

const counts = { input_tokens: 400_000, output_tokens: 5000 };
const openAiResult = { object: "organization.usage.completions.result", ...counts, num_model_requests: 1, model: "m" };
const ccusageDay = { date: "2026-03-01", inputTokens: 9, outputTokens: 9, totalCost: 1, modelsUsed: ["m"] };
const liteLlmMetrics = { spend: 1, prompt_tokens: 9, completion_tokens: 9, api_requests: 4 };

test.each([
  [
    "OpenAI's CSV",
    "start_time,end_time,num_model_requests,model,input_tokens,output_tokens\n1772323200,1772409600,1.0,m,9,9",
  ],
  ["OpenAI's API", { object: "page", data: [{ object: "bucket", start_time: 1772323200, results: [openAiResult] }] }],
  ["one of OpenAI's results", openAiResult],
  [
    "Anthropic's tokens",
    "usage_date_utc,model_version,usage_input_tokens_no_cache,usage_output_tokens\n2026-03-01,m,9,9",
  ],
  ["Anthropic's costs", "usage_date_utc,model,token_type,cost_usd\n2026-03-01,m,output,1.25"],
  ["Anthropic's API", { data: [{ starting_at: "2026-03-01T00:00:00Z", results: [{ model: "m", output_tokens: 9 }] }] }],
  ["LiteLLM's API", { results: [{ date: "2026-03-01", metrics: liteLlmMetrics }], metadata: {} }],
  [
    "LiteLLM's table",
    { id: "a1", date: "2026-03-01", model: "m", ...liteLlmMetrics, api_requests: 1, successful_requests: 1 },
  ],
  ["ccusage's report", { daily: [ccusageDay], totals: { inputTokens: 9 } }],
  ["one of ccusage's days", ccusageDay],
  ["a spreadsheet's", "Date;Model;Number of requests;Input Tokens;Output Tokens\n01.03.2026;m;1.200;9;9"],
  ["hours", { ts: "2026-03-01T14:00:00Z", model: "m", calls: 12, ...counts }],
  ["months with no count of calls", { month: "2026-03", model: "m", ...counts }],
  ["days by stop reason", { date: "2026-03-01", model: "m", finish_reason: "stop", requests: 30, ...counts }],
])("totals with no day or amount that Turnlog knows are refused with the reason: %s", async (_name, body) => {
  const { lines } = await read(body);
  expect(lines.length).toBeGreaterThan(0);
  for (const line of lines)
    expect(line).toMatchObject({ verdict: "rejected", reason: expect.stringContaining("sums many calls") });
});

test.each([
  ["a date for a time", "date,model,input_tokens,output_tokens\n2026-03-01,m,9,9"],
  ["one request and a stop reason", "date,model,requests,finish_reason,output_tokens\n2026-03-01,m,1,stop,9"],
  ["one request and an id", "date,id,model,requests,output_tokens\n2026-03-01,c1,m,1,9"],
  ["one request and a latency", "date,model,requests,latency_ms,output_tokens\n2026-03-01,m,1,900,9"],
  ["one request and a time of day", { ts: "2026-03-01T14:05:07Z", model: "m", requests: 1, ...counts }],
  [
    "a process's running count",
    { ts: "2026-03-01T14:05:07Z", model: "m", stop_reason: "stop", request_count: 812, ...counts },
  ],
  ["several tool calls", { date: "2026-03-01", model: "m", tool_calls: 3, ...counts }],
  ["a type that says so", { type: "turn", date: "2026-03-01", model: "m", requests: 3, ...counts }],
])("a call is kept, with %s", async (_name, body) =>
  expect(await read(body)).toMatchObject({ accepted: 1, rejected: 0 }),
);

test("a server's own statistics are ordinary log lines", async () => {
  expect(await read({ msg: "stats", date: "2026-03-01", requests: 500 })).toMatchObject({ skipped: 1, rejected: 0 });
});

const day = { type: "daily_total", ts: "2026-03-01T00:00:00.000Z", provider: "openrouter", model: "a/m" };
const HEADER = "date,model,usage,requests,prompt_tokens,completion_tokens";
const row = { date: "2026-03-01", model: "a/m", usage: 1250.5, requests: 4000, prompt_tokens: 9e9 };

test.each([
  ["a table", `${HEADER}\n2026-03-01,a/m,1250.50,4000,9000000000,9`],
  ["a table with a BOM and CRLF", `\ufeff${HEADER}\r\n2026-03-01,a/m,"$1,250.50","4,000",9,9\r\n`],
  ["a German spreadsheet", "Date;Model;Usage;Requests;Prompt Tokens\n01.03.2026;a/m;1.250,50;4.000;9"],
  ["a line of JSON", row],
  ["the API's answer", { data: [{ ...row, date: "2026-03-01 00:00:00" }] }],
  ["logfmt", "date=2026-03-01 model=a/m usage=1250.5 requests=4000 prompt_tokens=9"],
  ["a shipper's envelope", { log: JSON.stringify(row), time: "2026-03-04T10:11:12Z" }],
  ["a line that a shipper stamped", { ...row, timestamp: "2026-03-04T10:11:12Z" }],
])("OpenRouter's totals are read from %s, by UTC days in any zone", async (_name, body) =>
  expect(await recordsOf(body, { tz: "Asia/Seoul" })).toEqual([{ ...day, cost_usd: 1250.5, requests: 4000 }]),
);

test("what OpenRouter's SDK gives is read whole", async () => {
  const item = { date: "2026-03-01", model: "a/m", modelPermaslug: "a/m-2026-01-01", endpointId: "e1", usage: 0.015 };
  const more = { providerName: "A", byokUsageInference: 0.012, requests: 1, promptTokens: 50, completionTokens: 125 };
  expect(await recordsOf({ data: [{ ...item, ...more }] })).toEqual([
    { ...day, model_alias: "a/m-2026-01-01", cost_usd: 0.015, byok_usd: 0.012, requests: 1 },
  ]);
});

test("a mapping reads another provider's totals", async () => {
  const rules = [
    { from: "Tag", to: "ts" },
    { from: "Betrag", to: "cost_usd" },
    { from: "Modell", to: "model" },
    { from: "Tag", to: "type", value: "daily_total" },
    { from: "Tag", to: "provider", value: "Mistral" },
  ];
  expect(await recordsOf("Tag;Modell;Betrag\n01.03.2026;m;2,50", { rules, service: "chat" })).toEqual([
    { ...day, service: "chat", provider: "mistral", model: "m", cost_usd: 2.5 },
  ]);
});

test.each([
  ["ts", "needs its day", { ts: undefined }],
  ["ts", "whole UTC day", { ts: "2026-03-01T14:00:00Z" }],
  ["ts", "whole UTC day", { ts: "2026-03-01T00:00:00-08:00" }],
  ["ts", "one UTC day", { start_time: "2026-03-01", end_time: "2026-04-01" }],
  ["ts", "one UTC day", { month: "2026-03" }],
  ["ts", "ahead", { ts: "2099-01-01" }],
  ["provider", "needs a provider", { provider: undefined }],
  ["cost_usd", "needs the amount", { cost_usd: undefined }],
  ["cost_usd", "expected a number", { cost_usd: "much" }],
  ["currency", "US dollars", { currency: "EUR" }],
])("a total is refused for its %s: %s", async (field, reason, change) =>
  expect(await lineOf({ ...day, cost_usd: 1, ...change })).toMatchObject({
    verdict: "rejected",
    field,
    reason: expect.stringContaining(reason),
  }),
);
