import { afterAll, expect, test } from "vitest";
import { startCommand } from "../support/command";
import { TestServer } from "../support/server";
import { StubUpstream, sendJson } from "../support/stub-upstream";
import { anthropic, chat, responses } from "./replies";

const [server, stub] = await Promise.all([TestServer.start(), StubUpstream.start()]);
afterAll(async () => {
  stub.close();
  await server.close();
});

async function probe(provider, words, { answer = "y\n", env = {} } = {}) {
  const fixed = ["probe", "--upstream", stub.url, "--model", "gpt-4o", "--tokens", "100000", "--provider", provider];
  const run = startCommand(server.url, [...fixed, ...words], { TURNLOG_UPSTREAM_KEY: "sk-probe-key", ...env });
  run.child.stdin.on("error", () => undefined).end(answer);
  return { code: await run.exited, output: run.output };
}

/** The row of a service that uses the provider, as the Windows page shows it. */
async function proofOf(provider) {
  await server.send([{ service: "bot", provider, model: "gpt-4o", stop_reason: "stop", input_tokens: 10 }]);
  const [{ largest_accepted, smallest_rejected }] = (await server.read("windows", { service: "bot", provider })).rows;
  return [largest_accepted, smallest_rejected];
}

const wordsIn = ({ body }) => body.toString().split(" ").length;

test.each([
  ["chat", (tokens) => ({ ...chat.whole, usage: { prompt_tokens: tokens, completion_tokens: 1 } })],
  ["responses", (tokens) => ({ ...responses.whole, usage: { input_tokens: tokens, output_tokens: 1 } })],
  ["anthropic", (tokens) => ({ ...anthropic.whole, usage: { input_tokens: tokens, output_tokens: 1 } })],
])("an accepted request is proof (%s)", async (api, replyOf) => {
  stub.answer = (response, request) => sendJson(response, replyOf(wordsIn(request)));
  const { code, output } = await probe(api, ["--api", api]);
  expect([code, output]).toEqual([0, expect.stringMatching(/likely cost \$0\.25.*Accepted/s)]);
  const sent = stub.received.at(-1);
  expect(sent.headers.authorization ?? sent.headers["x-api-key"]).toContain("sk-probe-key");
  expect(wordsIn(sent)).toBeCloseTo(100_000, -2);
  expect(await proofOf(api)).toEqual([wordsIn(sent), null]);
  expect((await server.read("truncation", { service: "probe" })).total.judged).toBe(0);
});

test.each([
  ["clipped", 200, { ...chat.whole, usage: { prompt_tokens: 32_768, completion_tokens: 1 } }, [32_768, 100_000]],
  ["refused", 400, { error: { message: "prompt is too long: 100014 tokens > 64000 maximum" } }, [10, 100_014]],
  [
    "refused with no size",
    400,
    { error: { message: "Your input exceeds the context window of this model." } },
    [10, 100_000],
  ],
  ["refused by its code", 400, { error: { message: "No", code: "context_length_exceeded" } }, [10, 100_000]],
  ["refused for its bytes", 413, { error: { message: "Too big", type: "request_too_large" } }, [10, 100_000]],
])("a request that is %s is proof", async (provider, status, body, proof) => {
  stub.answer = (response) => sendJson(response, body, status);
  expect((await probe(provider, ["--yes"], { answer: "" })).code).toBe(0);
  expect(await proofOf(provider)).toEqual(proof);
});

test.each([
  ["a rate limit", 429, { error: { message: "Slow down" } }],
  ["a limit on tokens a minute", 413, { error: { message: "Request too large", code: "rate_limit_exceeded" } }],
  ["a reply with no usage", 200, { ...chat.whole, usage: null }],
])("%s proves nothing", async (provider, status, body) => {
  stub.answer = (response) => sendJson(response, body, status);
  expect(await probe(provider, [])).toEqual({ code: 1, output: expect.stringContaining("proves nothing") });
  expect(await proofOf(provider)).toEqual([10, null]);
});

test("nothing is sent without a yes, or if the answer could not be recorded", async () => {
  const before = stub.received.length;
  for (const options of [{ answer: "n\n" }, { answer: "" }, { env: { TURNLOG_KEY: "not-a-key" } }])
    expect((await probe("p", [], options)).code).toBe(1);
  expect(stub.received.length).toBe(before);
});
