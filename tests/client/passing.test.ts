import { once } from "node:events";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { eventText, sendEvents, sendJson } from "../support/stub-upstream";
import { chat } from "../tap/replies";
import { messages, openClient, PROMPT, provider, receiver } from "./support";

const BODY = JSON.stringify({ model: "asked", max_tokens: 12, messages });

const cutTurn = () => ({
  ...{ type: "turn", service: "chat", provider: new URL(provider.url).host, model: "answered", attempt: 1 },
  ...{
    id: expect.any(String),
    request_id: expect.any(String),
    ts: expect.any(Number),
    duration_ms: expect.any(Number),
  },
  ...{ stop_reason: "length", input_tokens: 30, cache_read_tokens: 10, output_tokens: 12, text_length: 7 },
  ...{ max_output_tokens: 12, tool_calls: 0, tools_offered: 0, request_bytes: BODY.length, overhead_bytes: 0 },
});

test.each([
  ["text", (url) => [url, { method: "post", body: BODY }]],
  ["bytes", (url) => [new URL(url), { method: "POST", body: Buffer.from(BODY) }]],
  ["a blob", (url) => [url, { method: "POST", body: new Blob([BODY]) }]],
  ["a Request", (url) => [new Request(url, { method: "POST", body: BODY })]],
])("a call sent as %s passes unchanged, and only its measures leave", async (_, words) => {
  const { log, sent, warnings } = openClient();
  const response = await log.fetch(...words(`${provider.url}/chat/completions?key=secret`));
  expect(await response.text()).toBe(JSON.stringify(chat.whole));
  expect(String(provider.received[0].body)).toBe(BODY);
  expect([await sent(), warnings]).toEqual([[cutTurn()], []]);
});

test("the response and its clone are as fetch gave them, whatever the status", async () => {
  const { call, sent } = openClient();
  const describe = async (response) => {
    const { url, type, redirected, ok, status, statusText, headers } = response;
    return [
      url,
      type,
      redirected,
      ok,
      status,
      statusText,
      headers.getSetCookie(),
      await response.blob().then((blob) => [blob.type, blob.size]),
    ];
  };
  for (const status of [200, 204, 429, 999]) {
    provider.answer = (response) =>
      response.writeHead(status, "So so", { "set-cookie": ["a=1", "b=2"], "content-type": "text/plain" }).end("words");
    const plain = await describe(await fetch(`${provider.url}/chat/completions`, { method: "POST" }));
    const response = await call();
    expect(await Promise.all([response.clone(), response].map(describe))).toEqual([plain, plain]);
  }
  expect((await sent()).map((turn) => turn.http_status)).toEqual([undefined, undefined, 429, 999]);
});

test("each piece of a stream reaches the app before the next is written, and so does all before a drop", async () => {
  const { call, sent } = openClient();
  const opened = Promise.withResolvers();
  provider.answer = (response) => opened.resolve(sendEvents(response, [chat.events[0]]));
  const reader = (await call()).body.getReader({ mode: "byob" });
  const readPiece = async () => Buffer.from((await reader.read(new Uint8Array(4096))).value).toString();
  const upstream = await opened.promise;
  expect(await readPiece()).toBe(eventText([chat.events[0]]));

  upstream.write(eventText([chat.events[1]]), () => upstream.socket.end());
  await expect
    .poll(sent, { timeout: 30_000 })
    .toMatchObject([{ error: expect.stringContaining("dropped"), text_length: 5 }]);
  expect(await readPiece()).toBe(eventText([chat.events[1]]));
  await expect(readPiece()).rejects.toThrow("terminated");
});

test("however a stream is cut into chunks, the app gets those bytes and the turn is the same", async () => {
  const bytes = Buffer.from(eventText(chat.events).replaceAll("\n", "\r\n"));
  let chunks: Buffer[] = [];
  const { call, sent } = openClient({
    fetch: async (url, init) =>
      url.startsWith(provider.url) ? new Response(ReadableStream.from(chunks)) : fetch(url, init),
  });
  const cuts = fc.array(fc.nat(bytes.length), { maxLength: 300, size: "max" });
  await fc.assert(
    fc.asyncProperty(cuts, async (places) => {
      chunks = [0, ...places.sort((a, b) => a - b)].map((start, n) => bytes.subarray(start, places[n]));
      expect(Buffer.from(await (await call({ body: BODY })).bytes())).toEqual(bytes);
    }),
    { seed: 3, numRuns: 50 },
  );
  const turns = await sent();
  expect(turns).toEqual(Array(50).fill({ ...cutTurn(), ttft_ms: expect.any(Number) }));
});

test("a cancel reaches the provider, and is an abort", async () => {
  const { call, sent } = openClient();
  let closed: Promise<unknown>;
  provider.answer = (response) => {
    closed = once(sendEvents(response, chat.events.slice(0, 2)), "close");
  };
  for await (const _ of (await call()).body) break;
  await closed;
  expect(await sent()).toMatchObject([{ stop_reason: "cancelled", text_length: 5 }]);
});

test("a reply that the app never reads is logged, and one too large to measure still arrives", async () => {
  const { call, sent, warnings } = openClient();
  await call({ body: BODY });
  await expect.poll(sent, { timeout: 30_000 }).toEqual([cutTurn()]);

  const huge = Buffer.alloc(65 * 2 ** 20, "{");
  provider.answer = (response) => response.end(huge);
  expect(huge.equals(await (await call()).bytes())).toBe(true);
  expect((await sent())[1]).toMatchObject({ model: "asked" });
  expect(warnings).toEqual(["A reply was passed on but not measured: it is over 64 MiB."]);
});

test("other requests are only passed on", async () => {
  const { call, sent } = openClient();
  provider.answer = (response) => sendJson(response, { id: "1" });
  await (await call({ method: "GET", body: undefined }, "/responses")).text();
  await (await call({}, "/messages/count_tokens")).text();
  await (await call({ body: '{"role":"user","content":"hi"}' }, "/threads/t1/messages")).text();
  expect([provider.received.length, await sent()]).toEqual([3, []]);
});

test.each([
  [`Cannot answer "${PROMPT}" for sk-secret-0123456789`, "Cannot answer [quoted] for [key]"],
  [`Flagged: ${PROMPT}. Try again`, "Flagged: [quoted]. Try again"],
  [`Flagged near ${PROMPT.slice(2, 29)}...`, "Flagged near[quoted]..."],
  ["The question is too long", "The question is too long"],
])("the error %j leaves as %j", async (message, masked) => {
  const { call, sent } = openClient();
  provider.answer = (response) => sendJson(response, { error: { message } }, 400);
  expect(await (await call()).json()).toEqual({ error: { message } });
  expect((await sent())[0].error.message).toBe(`HTTP 400: ${masked}`);
});

test("the provider is told from the address, and the model from an Azure deployment's path", async () => {
  const answer = async (url, init) =>
    url.startsWith(receiver.url) ? fetch(url, init) : Response.json({}, { status: 400 });
  const { log, sent } = openClient({ fetch: answer });
  for (const url of [
    "https://api.openai.com/v1/responses",
    "https://team.openai.azure.com/openai/deployments/gpt-4o/chat/completions",
    "https://aiplatform.googleapis.com/v1/publishers/anthropic/models/claude-sonnet-4-6:streamRawPredict",
  ]) {
    await (await log.fetch(url, { method: "POST", body: "{}" })).text();
  }
  expect((await sent()).map(({ provider, model }) => [provider, model])).toEqual([
    ["openai", "unknown"],
    ["azure", "gpt-4o"],
    ["google", "claude-sonnet-4-6"],
  ]);
});
