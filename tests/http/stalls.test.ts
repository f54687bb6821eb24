import { once } from "node:events";
import { createServer, get } from "node:http";
import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { chunksOf } from "@/lib/http/body";
import { download, MOST_DOWNLOADS } from "@/lib/http/download";
import { HeldBytes, wholeOf } from "@/lib/ingest/limits";
import { MOST_READS, queueReads } from "@/lib/server/read-queue";
import { clientLeft, currentScope, inLane } from "@/lib/store/lanes";

const MIB = 2 ** 20;
const PATIENT = { timeout: 60_000 };
afterEach(() => vi.useRealTimers());

async function serve(handle, longestStall?) {
  const server = createServer(queueReads(handle, longestStall)).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

test("past the bound a read gets 503, posts and health do not, and a client that leaves frees its place", async () => {
  const signals = [];
  const url = await serve((request, response) =>
    request.url === "/slow" ? signals.push(currentScope().signal) : response.end(),
  );
  const clients = Array.from({ length: MOST_READS }, () => get(`${url}/slow`).on("error", () => undefined));
  await expect.poll(() => signals.length, PATIENT).toBe(MOST_READS);

  const refused = await fetch(`${url}/api/v1/cost`);
  expect([refused.status, refused.headers.get("retry-after")]).toEqual([503, "2"]);
  expect((await refused.json()).error.message).toContain("Too many reads are waiting");
  expect((await fetch(`${url}/api/health`)).status).toBe(200);
  expect((await fetch(`${url}/api/v1/turns`, { method: "POST" })).status).toBe(200);

  clients[0].destroy();
  await expect.poll(() => signals.filter(({ aborted }) => aborted).length, PATIENT).toBe(1);
  for (const _ of ["first", "again"]) expect((await fetch(`${url}/api/v1/cost`)).status).toBe(200);
});

test("a client that takes none of its answer is cut off, and one whose answer is slow is not", async () => {
  const waiting = new Map();
  const url = await serve((request, response) => {
    waiting.set(request.url, { response, signal: currentScope().signal });
    if (request.url === "/large") response.write(Buffer.alloc(64 * MIB));
  }, 200);
  const slow = fetch(`${url}/slow`);
  await expect.poll(() => waiting.size, PATIENT).toBe(1);
  get(`${url}/large`, (response) => response.pause().on("error", () => undefined));
  await expect.poll(() => waiting.get("/large")?.signal.aborted, PATIENT).toBe(true);
  waiting.get("/slow").response.end("whole");
  expect(await (await slow).text()).toBe("whole");
});

test("downloads are bounded, make nothing ahead of their client, and free their place however they end", async () => {
  let made = 0;
  async function* pieces(fails = false) {
    for (const piece of ["a", "b"]) {
      made++;
      yield piece;
      if (fails) throw new Error("the store failed");
    }
  }
  const start = (fails?) => download("turns.csv", "text/csv", pieces(fails));
  const client = new AbortController();
  const abandoned = await inLane("requests", start, client.signal);
  const failing = await start(true);
  const [finished, cancelled, ...rest] = await Promise.all(Array.from({ length: MOST_DOWNLOADS - 2 }, () => start()));
  await expect(start()).rejects.toMatchObject({ status: 503 });
  expect(made).toBe(MOST_DOWNLOADS);

  expect(await finished.text()).toBe("ab");
  await cancelled.body.cancel();
  await expect(failing.text()).rejects.toThrow("the store failed");
  client.abort(clientLeft());
  await expect(abandoned.text()).rejects.toThrow("The client left");
  rest.push(...(await Promise.all([start(), start(), start(), start()])));
  await expect(start()).rejects.toMatchObject({ status: 503 });
  for (const response of rest) expect(await response.text()).toBe("ab");
});

/** Reads a body as an OTLP export is read. It gives the size, or the failure. */
function upload(size, ends) {
  const body = new ReadableStream({
    start(controller) {
      controller.enqueue(new Uint8Array(size));
      if (ends) controller.close();
    },
  });
  const held = new HeldBytes();
  const state = { result: undefined };
  wholeOf(chunksOf(new Request("http://127.0.0.1/", { method: "POST", body, duplex: "half" })), held)
    .then(
      ({ length }) => length,
      ({ status, message }) => `${status} ${message}`,
    )
    .then((result) => {
      held.set(0);
      state.result = result;
    });
  return state;
}

test("stalled uploads give way as soon as another needs their memory, and any is dropped after a minute", async () => {
  vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
  const STOPPED = "503 The body stopped arriving. Send it again.";
  const stalled = [upload(47 * MIB, false), upload(47 * MIB, false), upload(100, false)];
  const results = async (seconds) => {
    await vi.advanceTimersByTimeAsync(0);
    await vi.advanceTimersByTimeAsync(seconds * 1000);
    return stalled.map(({ result }) => result);
  };
  expect(await results(10)).toEqual([undefined, undefined, undefined]);

  const refused = upload(10 * MIB, true);
  expect(await results(1)).toEqual([STOPPED, STOPPED, undefined]);
  const resent = upload(10 * MIB, true);
  expect(await results(60)).toEqual([STOPPED, STOPPED, STOPPED]);
  expect([refused.result, resent.result]).toEqual([expect.stringContaining("Too many large"), 10 * MIB]);
});
