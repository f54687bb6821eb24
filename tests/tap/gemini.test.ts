import { afterAll, expect, test } from "vitest";
import { turnlog } from "../../client/dist/index.js";
import { startTap } from "../support/command";
import { INGEST_KEY, TestServer } from "../support/server";
import { saidBy } from "../support/stored-turns";
import { eventText, StubUpstream, sendEvents, sendJson } from "../support/stub-upstream";
import { gemini } from "./replies";

const [server, stub] = await Promise.all([TestServer.start(), StubUpstream.start()]);
const tap = await startTap(server.url, stub.url, "--service", "tap");
const log = turnlog({ url: server.url, key: INGEST_KEY, service: "client" });
afterAll(async () => {
  await tap.stop();
  stub.close();
  await server.close();
});

const RULES = { parts: [{ text: "Follow the house rules." }] };
const TOOLS = [{ functionDeclarations: [{ name: "read" }, { name: "write" }] }, { googleSearch: {} }];
const contents = [{ role: "user", parts: [{ text: "a private question" }] }];
const REQUEST = { contents, systemInstruction: RULES, tools: TOOLS, generationConfig: { maxOutputTokens: 12 } };

const ASKED = {
  ...{ model: "gemini-2.5-flash", max_output_tokens: 12, tools_offered: 3, duration_ms: expect.any(Number) },
  request_bytes: JSON.stringify(REQUEST).length,
  overhead_bytes: (JSON.stringify(RULES) + JSON.stringify(TOOLS)).length,
};
const BEGUN = { ...ASKED, model: "answered", input_tokens: 30, cache_read_tokens: 10, text_length: 5, tool_calls: 0 };
const ENDED = { ...BEGUN, output_tokens: 12, reasoning_tokens: 8 };
const CUT = { ...ENDED, text_length: 7, stop_reason: "MAX_TOKENS", outcome: "truncated" };
const TIMED = { ttft_ms: expect.any(Number) };

const STREAM = "streamGenerateContent?alt=sse";
const firstEvents = gemini.events.slice(0, 2);
const asList = (events) => `[${events.map((event) => JSON.stringify(event, null, 2)).join("\n,\r\n")}`;
const writeError = (code, status, message) => ({ error: { code, message, status } });
const blocked = {
  promptFeedback: { blockReason: "SAFETY" },
  usageMetadata: { promptTokenCount: 30, totalTokenCount: 30 },
};
const DROPPED = { ...BEGUN, ...TIMED, outcome: "error", error: expect.stringContaining("dropped") };

/** The method that is called, what the upstream does, and the turn. */
const CASES = {
  whole: ["generateContent", (response) => sendJson(response, gemini.whole), CUT],
  events: [STREAM, (response) => response.end(eventText(gemini.events).replaceAll("\n", "\r\n")), { ...CUT, ...TIMED }],
  list: ["streamGenerateContent", (response) => response.end(`${asList(gemini.events)}]`), { ...CUT, ...TIMED }],
  tools: [
    STREAM,
    (response) => sendEvents(response, gemini.toolEvents).end(),
    { ...ENDED, ...TIMED, output_tokens: 11, text_length: 0, tool_calls: 2, stop_reason: "STOP", outcome: "tool_call" },
  ],
  blocked: [
    STREAM,
    (response) => sendEvents(response, [blocked]).end(),
    { ...ASKED, input_tokens: 30, output_tokens: 0, stop_reason: "SAFETY", outcome: "filtered" },
  ],
  dropped: [STREAM, (response) => sendEvents(response, firstEvents).end(), DROPPED],
  "dropped list": ["streamGenerateContent", (response) => response.end(`${asList(firstEvents)},{"cand`), DROPPED],
  "broken off": [
    STREAM,
    (response) =>
      sendEvents(response, firstEvents).end(JSON.stringify(writeError(503, "UNAVAILABLE", "Overloaded"), null, 2)),
    { ...DROPPED, error: "Overloaded" },
  ],
  left: [
    STREAM,
    (response) => sendEvents(response, firstEvents),
    { ...BEGUN, ...TIMED, stop_reason: "cancelled", outcome: "aborted" },
  ],
  limited: [
    "streamGenerateContent",
    (response) => sendJson(response, [writeError(429, "RESOURCE_EXHAUSTED", "Quota exceeded")], 429),
    { ...ASKED, outcome: "error", error: "HTTP 429: Quota exceeded" },
  ],
};

async function readTurns(filters, count: number) {
  const read = async () => (await server.read("turns", filters)).turns;
  await expect.poll(read, { timeout: 30_000 }).toHaveLength(count);
  return read();
}

test.each([
  ["tap", tap.url, fetch],
  ["client", stub.url, log.fetch],
])("each call through the %s is measured", async (service, url, send) => {
  for (const [session, [method, answer]] of Object.entries(CASES)) {
    stub.answer = answer;
    // Each request has a query of its own, so that none is the retry of another.
    const address = `${url}/models/gemini-2.5-flash:${method}${method.includes("?") ? "&" : "?"}key=${session}`;
    const { body } = await send(address, {
      method: "POST",
      body: JSON.stringify(REQUEST),
      headers: { "x-session-id": session },
    });
    for await (const _ of body) if (session === "left") break;
  }
  const turns = await readTurns({ service }, Object.keys(CASES).length);
  expect(
    Object.fromEntries(turns.map(({ provider, request_id, session, ...turn }) => [session, saidBy(turn)])),
  ).toEqual(Object.fromEntries(Object.entries(CASES).map(([session, [, , expected]]) => [session, expected])));
});

test("in the tap, a function's result belongs to the action that called it, in either spelling", async () => {
  stub.answer = (response) => sendJson(response, gemini.whole);
  const withResult = [
    ...contents,
    { role: "model", parts: [{}] },
    { role: "user", parts: [{ function_response: {} }] },
  ];
  for (const [index, history] of [contents, withResult, [...withResult, { parts: [{ text: "more" }] }]].entries()) {
    const body = JSON.stringify({ contents: history, user: "u", generation_config: { max_output_tokens: 20 + index } });
    await (await fetch(`${tap.url}/models/m:generateContent`, { method: "POST", body })).text();
  }
  const turns = (await readTurns({ user: "u" }, 3)).sort((a, b) => a.request_bytes - b.request_bytes);
  const { session, request_id } = turns[0];
  expect(
    turns.map((turn) => [turn.max_output_tokens, turn.session === session, turn.request_id === request_id]),
  ).toEqual([
    [20, true, true],
    [21, true, true],
    [22, true, false],
  ]);
});
