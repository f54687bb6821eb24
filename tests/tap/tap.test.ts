import { spawn } from "node:child_process";
import { once } from "node:events";
import { brotliCompressSync, gzipSync, zstdCompressSync } from "node:zlib";
import Anthropic from "@anthropic-ai/sdk";
import OpenAI from "openai";
import { afterAll, describe, expect, test } from "vitest";
import { CONFIGURATIONS } from "@/lib/sources/configurations";
import { startTap } from "../support/command";
import { COMMAND, freePort, INGEST_KEY, TestServer } from "../support/server";
import { saidBy } from "../support/stored-turns";
import { eventText, StubUpstream, sendEvents, sendJson } from "../support/stub-upstream";
import { anthropic, chat, responses } from "./replies";

const [server, stub] = await Promise.all([TestServer.start(), StubUpstream.start()]);
const tap = await startTap(server.url, stub.url, "--service", "agent", "--set", "env=laptop");
afterAll(async () => {
  await tap.stop();
  stub.close();
  await server.close();
});

const KEY = "sk-upstream-secret-0123456789";
const RULES = "Follow the house rules.";
const PROMPT = "a private question";
const messages = [{ role: "user" as const, content: PROMPT }];
const openai = new OpenAI({ baseURL: tap.url, apiKey: KEY, maxRetries: 0 });
const claude = new Anthropic({ baseURL: tap.url, apiKey: KEY, maxRetries: 0 });
const tool = { name: "read", parameters: { type: "object" } };

const CLIENTS = {
  chat: {
    replies: chat,
    path: "/v1/chat/completions",
    call: (stream) =>
      openai.chat.completions.create({
        model: "asked",
        stream,
        max_completion_tokens: 12,
        messages: [{ role: "system", content: RULES }, ...messages],
        tools: [{ type: "function", function: tool }],
      }),
  },
  responses: {
    replies: responses,
    path: "/v1/responses",
    call: (stream) =>
      openai.responses.create({
        model: "asked",
        stream,
        max_output_tokens: 12,
        instructions: RULES,
        input: PROMPT,
        tools: [{ type: "function", strict: false, ...tool }],
      }),
  },
  anthropic: {
    replies: anthropic,
    path: "/v1/messages",
    call: (stream) =>
      claude.messages.create({
        model: "asked",
        stream,
        max_tokens: 12,
        system: RULES,
        messages,
        tools: [{ name: "read", input_schema: { type: "object" } }],
      }),
  },
};

const stored = async () => (await server.read("turns", { service: "agent", limit: "1000" })).turns;

/** The turns that `calls` leads to, oldest first. */
async function turnsOf(calls, expected = 1) {
  const before = (await stored()).length;
  await calls();
  await expect.poll(async () => (await stored()).length, { timeout: 30_000 }).toBe(before + expected);
  return (await stored()).slice(0, expected).reverse();
}

async function gather(stream) {
  const events = [];
  for await (const event of await stream) events.push(event);
  return events;
}

describe.each(Object.entries(CLIENTS))("%s", (_, { replies, path, call }) => {
  test.each([false, true])("a cut reply passes through and is logged (streamed: %s)", async (stream) => {
    stub.answer = (response) =>
      stream ? sendEvents(response, replies.events).end() : sendJson(response, replies.whole);
    const [turn] = await turnsOf(async () => {
      if (stream) expect(await gather(call(true))).toEqual(replies.events.filter((event) => event !== "[DONE]"));
      else expect(await call(false)).toMatchObject(replies.whole);
    });
    const sent = stub.received.at(-1);
    expect(sent.url).toBe(path);
    expect(sent.headers.authorization ?? sent.headers["x-api-key"]).toContain(KEY);
    expect(turn).toMatchObject({
      ...{ env: "laptop", model: "answered", outcome: "truncated", text_length: 7, max_output_tokens: 12 },
      ...{
        input_tokens: 30,
        cache_read_tokens: 10,
        output_tokens: 12,
        request_bytes: sent.body.length,
        tools_offered: 1,
      },
    });
    expect(turn.ttft_ms).toEqual(stream ? expect.any(Number) : null);
    expect(turn.overhead_bytes).toBeGreaterThan(RULES.length + 40);
    expect(turn.overhead_bytes).toBeLessThan(sent.body.length - PROMPT.length);
  });

  test.each(["destroy", "end"])(
    "a stream that the upstream drops (%s) is an error, with unknown output",
    async (how) => {
      stub.answer = (response) => sendEvents(response, replies.events.slice(0, 3), () => response[how]());
      const [turn] = await turnsOf(async () => {
        const reading = gather(call(true));
        await (how === "destroy" ? expect(reading).rejects.toThrow() : reading.catch(() => undefined));
      });
      expect(turn).toMatchObject({
        outcome: "error",
        error: expect.stringContaining("dropped"),
        model: "answered",
        output_tokens: null,
      });
    },
  );

  test("a stream that the agent leaves is a cancel, and is closed upstream", async () => {
    let closed = false;
    stub.answer = (response) =>
      sendEvents(response, replies.events.slice(0, 3)).on("close", () => {
        closed = true;
      });
    const [turn] = await turnsOf(async () => {
      for await (const _ of await call(true)) break;
    });
    expect([turn.outcome, closed]).toEqual(["aborted", true]);
  });
});

test.each([
  ["gzip", gzipSync],
  ["br", brotliCompressSync],
  ["zstd", zstdCompressSync],
])("bytes pass unchanged, even in %s, and only model calls are logged", async (encoding, compress) => {
  const reply = compress(eventText(chat.toolEvents));
  stub.answer = (response) =>
    response
      .writeHead(200, { "content-type": "text/event-stream", "content-encoding": encoding, "x-request-id": "r1" })
      .end(reply);
  const body = '{ "model" : "m",\n"messages": [] }';
  const [turn] = await turnsOf(async () => {
    await fetch(`${tap.url}/models`);
    await fetch(`${tap.url}/messages/count_tokens`, { method: "POST", body });
    const response = await fetch(`${tap.url}/chat/completions?api-version=1`, {
      method: "POST",
      body,
      headers: { "x-own": "kept" },
    });
    expect([await response.text(), response.headers.get("x-request-id")]).toEqual([eventText(chat.toolEvents), "r1"]);
  });
  expect(stub.received.at(-1)).toMatchObject({
    url: "/v1/chat/completions?api-version=1",
    body: Buffer.from(body),
    headers: { "x-own": "kept" },
  });
  expect(turn).toMatchObject({ outcome: "tool_call", tool_calls: 2, max_output_tokens: null });
});

test("a refusal reaches the agent, its retry is counted, and neither prompt nor key is kept", async () => {
  const message = `Overloaded while reading "${PROMPT}" for ${KEY}`;
  stub.answer = (response) => sendJson(response.setHeader("retry-after-ms", "5"), { error: { message } }, 503);
  const turns = await turnsOf(
    () =>
      expect(openai.chat.completions.create({ model: "asked", messages }, { maxRetries: 1 })).rejects.toThrow(message),
    2,
  );
  expect(turns).toMatchObject(
    [1, 2].map((attempt) => ({ attempt, model: "asked", outcome: "error", request_id: turns[0].request_id })),
  );
  for (const secret of [PROMPT, RULES, KEY, "Hello"])
    expect(JSON.stringify(await stored()) + tap.output).not.toContain(secret);
});

test("an agent that gives up at its stated time-out has an error, not an abort", async () => {
  const controller = new AbortController();
  stub.answer = () => controller.abort();
  const init = { method: "POST", body: "{}", headers: { "x-stainless-timeout": "0" }, signal: controller.signal };
  expect(await turnsOf(() => fetch(`${tap.url}/responses`, init).catch(() => undefined))).toMatchObject([
    { outcome: "error", error: expect.stringContaining("timed out") },
  ]);
});

test("calls fall into sessions and user actions", async () => {
  stub.answer = (response) => sendJson(response, anthropic.whole);
  const opening = [{ role: "user", content: "first" }];
  const withResult = [
    ...opening,
    { role: "assistant", content: "x" },
    { role: "user", content: [{ type: "tool_result", tool_use_id: "t", content: "y" }] },
  ];
  const histories = [
    opening,
    withResult,
    [...withResult, { role: "user", content: "second" }],
    [{ role: "user", content: "another" }],
  ];
  const turns = await turnsOf(async () => {
    for (const history of histories) await claude.messages.create({ model: "m", max_tokens: 12, messages: history });
  }, 4);
  turns.sort((a, b) => a.request_bytes - b.request_bytes);
  const likeFirst = (field) => turns.map((turn) => turn[field] === turns[0][field]);
  expect(likeFirst("session")).toEqual([true, false, true, true]);
  expect(likeFirst("request_id")).toEqual([true, false, true, false]);
});

const post = (path, body, headers = {}) =>
  fetch(tap.url + path, { method: "POST", body: JSON.stringify(body), headers }).then((response) => response.text());

/** What a turn says of the reply and of whom it was for. */
function answerIn({ request_bytes, overhead_bytes, tools_offered, duration_ms, ttft_ms, env, provider, ...turn }) {
  return saidBy(turn);
}

test("a stream with no Content-Type is measured, and its session and user are kept", async () => {
  stub.answer = (response) => response.end(eventText(responses.events));
  const [turn] = await turnsOf(() =>
    post("/responses", { model: "asked", safety_identifier: "u1" }, { "session-id": "s1" }),
  );
  expect(answerIn(turn)).toEqual({
    ...{ model: "answered", stop_reason: "max_output_tokens", outcome: "truncated", text_length: 7, tool_calls: 0 },
    ...{ input_tokens: 30, cache_read_tokens: 10, output_tokens: 12, session: "s1", user: "u1" },
  });
});

test.each([
  [{ user: "u2" }, "u2", null],
  [{ metadata: { user_id: `user_${"a".repeat(64)}_account__session_s2` } }, `user_${"a".repeat(64)}_account_`, "s2"],
  [{ metadata: { user_id: '{"device_id":"d","account_uuid":"","session_id":"s3"}' } }, "d", "s3"],
  [{ user: "u".repeat(300) }, null, null],
])("the caller in %j", async (request, user, session) => {
  stub.answer = (response) => sendJson(response, anthropic.whole);
  expect(await turnsOf(() => post("/messages", request))).toMatchObject([{ user, session }]);
});

test("the first token is timed when it comes, not when the stream opens", async () => {
  const [opening, ...rest] = chat.events;
  stub.answer = (response) =>
    sendEvents(response, [opening], () => setTimeout(() => response.end(eventText(rest)), 60));
  const [turn] = await turnsOf(() => post("/chat/completions", {}));
  expect(turn.ttft_ms).toBeGreaterThanOrEqual(50);
  expect(turn.ttft_ms).toBeLessThanOrEqual(turn.duration_ms);
});

test("a streamed compaction is counted, and a fallback is the model that answered", async () => {
  const [start, ...blocks] = anthropic.events.slice(0, -2);
  const iterations = [
    { type: "compaction", input_tokens: 150_000, output_tokens: 900 },
    { type: "message", model: "answered", input_tokens: 20, output_tokens: 0 },
    { type: "fallback_message", input_tokens: 25, output_tokens: 12, model: "second" },
  ];
  const events = [
    start,
    { type: "content_block_start", index: 5, content_block: { type: "fallback", to: { model: "second" } } },
    ...blocks,
    {
      type: "message_delta",
      delta: { stop_reason: "end_turn" },
      usage: { input_tokens: 25, cache_read_input_tokens: 0, output_tokens: 12, iterations },
    },
  ];
  stub.answer = (response) => sendEvents(response, events).end();
  const turns = await turnsOf(() => post("/messages", { model: "asked" }, { "session-id": "s4" }), 2);
  const shared = { model: "second", session: "s4" };
  expect(turns.toSorted((a, b) => a.input_tokens - b.input_tokens).map(answerIn)).toEqual([
    {
      ...shared,
      stop_reason: "end_turn",
      outcome: "complete",
      text_length: 7,
      tool_calls: 0,
      input_tokens: 25,
      cache_read_tokens: 0,
      output_tokens: 12,
    },
    { ...shared, purpose: "compaction", outcome: "unknown", input_tokens: 150_000, output_tokens: 900 },
  ]);
});

test.each([
  [404, { error: { message: "No" } }, 0],
  [400, [{ error: { message: "No" } }], 0],
  [200, { error: { message: "No", code: "context_length_exceeded" } }, 0],
  [500, { error: { message: "Bad request upstream" } }, null],
])("an error with the status %i, %j, costs %s", async (status, body, cost_usd) => {
  stub.answer = (response) => sendJson(response, body, status);
  expect(await turnsOf(() => post("/chat/completions", { model: "gpt-4o" }))).toMatchObject([
    { outcome: "error", error: expect.stringMatching(/No$|upstream$/), cost_usd },
  ]);
});

test("the command that Sources offers logs a call", async () => {
  const offered = CONFIGURATIONS.find(({ id }) => id === "tap").write({
    baseUrl: server.url,
    key: INGEST_KEY,
    service: "agent",
    file: "",
  });
  const local = offered
    .replace("https://api.openai.com/v1", stub.url)
    .replaceAll(/(?<=port |URL=http:\/\/127.0.0.1:)4100\b/g, `${await freePort()}`);
  const [command, app] = local.split("\n\n");
  const child = spawn("bash", ["-c", `turnlog() { exec '${COMMAND}' "$@"; }\n${command}`]);
  try {
    await once(child.stdout, "data");
    stub.answer = (response) => sendJson(response, chat.whole);
    const client = new OpenAI({ baseURL: /OPENAI_BASE_URL=(\S+)/.exec(app)[1], apiKey: KEY });
    expect(await turnsOf(() => client.chat.completions.create({ model: "asked", messages }))).toMatchObject([
      { env: null, outcome: "truncated" },
    ]);
  } finally {
    child.kill();
  }
});

test("calls go on while Turnlog is down, and their turns follow", async () => {
  stub.answer = (response) => sendJson(response, chat.whole);
  await turnsOf(async () => {
    await server.stop();
    for (let call = 0; call < 3; call++) expect(await CLIENTS.chat.call(false)).toMatchObject(chat.whole);
    await expect.poll(() => tap.output).toContain("Records are held");
    await server.restart();
  }, 3);
});

test("a dead upstream gives 502 and a turn, which is sent before the tap exits", async () => {
  const dead = await StubUpstream.start();
  const deadUrl = dead.url;
  dead.close();
  const other = await startTap(server.url, deadUrl, "--service", "lonely");
  expect((await fetch(`${other.url}/responses`, { method: "POST", body: '{"model":"m"}' })).status).toBe(502);
  expect(await other.stop()).toBe(0);
  expect((await server.read("turns", { service: "lonely" })).turns).toMatchObject([
    { model: "m", error: expect.stringContaining("ECONNREFUSED") },
  ]);
});
