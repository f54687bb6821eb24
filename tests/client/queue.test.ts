import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { freePort, ROOT } from "../support/server";
import { sendJson } from "../support/stub-upstream";
import { ACCEPTED, openClient, parseLines, provider, receiver } from "./support";

const titles = (count: number) => Array.from({ length: count }, (_, n) => `${n}`);

test("records go in batches and in order, with no flush", async () => {
  const { log } = openClient();
  for (const title of titles(2500)) log.marker({ title });
  await expect.poll(() => receiver.received.length, { timeout: 30_000 }).toBe(3);
  expect(receiver.received.flatMap(({ body }) => parseLines(body).map(({ title }) => title))).toEqual(titles(2500));
  expect(receiver.received[0]).toMatchObject({ url: "/v1/api/v1/turns", headers: { authorization: "Bearer k" } });
});

test("while Turnlog is away the queue is bounded, each drop is counted, and the rest follow", async () => {
  const { log, sent, warnings } = openClient({ maxQueued: 3 });
  receiver.answer = (response) => sendJson(response, { error: { message: "Busy" } }, 503);
  for (const title of titles(5)) log.marker({ title });
  expect(await log.flush(0)).toEqual({ unsent: 3, dropped: 2 });
  await expect.poll(() => receiver.received.length, { timeout: 30_000 }).toBeGreaterThan(1);

  receiver.answer = (response) => sendJson(response, ACCEPTED);
  expect((await sent()).map(({ title }) => title)).toEqual(titles(3));
  expect(await log.flush()).toEqual({ unsent: 0, dropped: 2 });
  expect(warnings.sort()).toEqual([
    "Records are held until they can be sent. The server answered 503: Busy",
    "Records dropped so far: 2.",
    "Records still unsent after a flush: 3.",
    "The queue for Turnlog is full at 3, so newer records are dropped.",
  ]);
});

test("a batch that a proxy finds too large is split, and only a record that cannot pass alone is dropped", async () => {
  const { log } = openClient();
  const passed: string[] = [];
  receiver.answer = (response, { body }) => {
    if (body.length > 300) return response.writeHead(413).end("<html>");
    passed.push(...parseLines(body).map(({ title }) => title));
    sendJson(response, ACCEPTED);
  };
  for (const title of ["x".repeat(250), ...titles(9)]) log.marker({ title });
  expect([await log.flush(60_000), passed]).toEqual([{ unsent: 0, dropped: 1 }, titles(9)]);
});

/** A program that makes one call and ends with no flush. It is killed if it does not exit by itself. */
function runScript(url: string) {
  const script = `
    import { turnlog } from "./client/dist/index.js";
    const log = turnlog({ url: "${url}", key: "k" });
    await (await log.fetch("${provider.url}/chat/completions", { method: "POST", body: "{}" })).json();`;
  return promisify(execFile)(process.execPath, ["--input-type=module", "-e", script], { cwd: ROOT, timeout: 60_000 });
}

test("a script's turns are sent before it exits", async () => {
  await runScript(receiver.url);
  expect(parseLines(receiver.received[0].body)).toMatchObject([{ stop_reason: "length" }]);
});

test("a script exits, with a warning, when Turnlog is down or never answers", async () => {
  receiver.answer = () => undefined;
  const runs = await Promise.all([`http://127.0.0.1:${await freePort()}`, receiver.url].map(runScript));
  expect(runs.map(({ stderr }) => stderr)).toEqual([
    expect.stringMatching(/^turnlog: Records are held .*ECONNREFUSED.*\n$/),
    expect.stringMatching(/^turnlog: Records are held .*timeout.*\n$/),
  ]);
});
