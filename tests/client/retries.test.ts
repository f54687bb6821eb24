import { createOpenAI } from "@ai-sdk/openai";
import Anthropic from "@anthropic-ai/sdk";
import { ChatOpenAICompletions } from "@langchain/openai";
import { generateText } from "ai";
import OpenAI from "openai";
import { expect, test } from "vitest";
import { freePort } from "../support/server";
import { sendJson } from "../support/stub-upstream";
import { anthropic, chat } from "../tap/replies";
import { messages, openClient, PROMPT, provider } from "./support";

const connection = (fetch) => ({ baseURL: provider.url, apiKey: "k", fetch });
const request = { model: "asked", max_tokens: 12, messages };

const SDKS = {
  openai: (fetch, options = {}) => new OpenAI({ ...connection(fetch), ...options }).chat.completions.create(request),
  anthropic: (fetch, options = {}) => new Anthropic({ ...connection(fetch), ...options }).messages.create(request),
  ai: (fetch) => generateText({ model: createOpenAI(connection(fetch)).chat("asked"), prompt: PROMPT }),
  langchain: (fetch) =>
    new ChatOpenAICompletions({ model: "asked", apiKey: "k", configuration: connection(fetch) }).invoke(PROMPT),
};

function refuse(times: number): void {
  provider.answer = (response, { url }) => {
    if (provider.received.length > times)
      return sendJson(response, url.endsWith("messages") ? anthropic.whole : chat.whole);
    // The body comes after the headers, by when an SDK that retries has thrown it away.
    response.writeHead(503, { "content-type": "application/json", "retry-after-ms": "1" }).flushHeaders();
    setTimeout(() => response.end('{"error":{"message":"Overloaded"}}'), 20);
  };
}

const summarise = (turns) =>
  turns.map(({ attempt, error, stop_reason }) => [attempt, error?.message ?? error ?? stop_reason]).sort();

test.each([
  ["openai", 2],
  ["anthropic", 2],
  ["ai", 2],
  ["langchain", 1],
])("the retries of %s are numbered, and are one action", async (name, failures) => {
  const { log, sent } = openClient();
  refuse(failures);
  await SDKS[name](log.fetch);
  await SDKS[name](log.fetch);

  const turns = await sent();
  const next = turns.pop();
  expect(summarise(turns)).toEqual([
    ...[1, 2].slice(0, failures).map((attempt) => [attempt, "HTTP 503: Overloaded"]),
    [failures + 1, name === "anthropic" ? "max_tokens" : "length"],
  ]);
  expect(new Set(turns.map((turn) => turn.request_id)).size).toBe(1);
  expect([next.attempt, next.request_id === turns[0].request_id]).toEqual([1, false]);
});

test("the same request from another `with` is no retry, and retries count on from the app's own attempt", async () => {
  const { log, call, sent } = openClient();
  refuse(2);
  const ask = async () => (await call()).text();
  await log.with({ user: "a" }, ask);
  await log.with({ user: "b", attempt: 2 }, () => ask().then(ask));
  expect((await sent()).map(({ user, attempt }) => user + attempt)).toEqual(["a1", "b2", "b3"]);
});

const TIMED_OUT = "the call timed out before the reply was complete";

test.each([
  ["openai", 1],
  ["anthropic", 0],
])("a time-out of %s is an error, not the app's abort", async (name, maxRetries) => {
  const { log, sent } = openClient();
  provider.answer = () => undefined;
  await expect(SDKS[name](log.fetch, { timeout: 50, maxRetries })).rejects.toThrow("timed out");
  expect(summarise(await sent())).toEqual([1, 2].slice(0, maxRetries + 1).map((attempt) => [attempt, TIMED_OUT]));
});

test("an abort, a signal's time-out and a refused connection reach the app as they are, and are told apart", async () => {
  const { log, call, sent } = openClient();
  const controller = new AbortController();
  provider.answer = () => controller.abort("the user left");
  await expect(call({ signal: controller.signal })).rejects.toBe("the user left");
  await expect(call({ signal: AbortSignal.timeout(1) })).rejects.toMatchObject({ name: "TimeoutError" });
  const dead = log.fetch(`http://127.0.0.1:${await freePort()}/responses`, { method: "POST", body: "{}" });
  await expect(dead).rejects.toThrow("fetch failed");
  expect(summarise(await sent())).toEqual([
    [1, "cancelled"],
    [1, "no answer from the upstream (ECONNREFUSED)"],
    [1, TIMED_OUT],
  ]);
});
