import { expect, test } from "vitest";
import { read } from "../formats/read";

const counts = { input_tokens: 400_000, output_tokens: 5000 };
const openAiResult = { object: "organization.usage.completions.result", ...counts, num_model_requests: 1, model: "m" };
const ccusageDay = { date: "2026-03-01", inputTokens: 9, outputTokens: 9, totalCost: 1, modelsUsed: ["m"] };
const liteLlmMetrics = { spend: 1, prompt_tokens: 9, completion_tokens: 9, api_requests: 4 };

test.each([
  [
    "OpenRouter's days",
    "date,model,usage,requests,prompt_tokens,completion_tokens\n2026-03-01,m,1,40,9,9\n2026-03-02,m,1,1,9,9",
  ],
  [
    "OpenRouter's API",
    { data: [{ date: "2026-03-01 00:00:00", model: "m", usage: 1, requests: 5, prompt_tokens: 9 }] },
  ],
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
])("totals are refused with the reason: %s", async (_name, body) => {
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
