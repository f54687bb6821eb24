import { readFileSync } from "node:fs";
import { request } from "node:http";
import { text } from "node:stream/consumers";
import { INGEST_KEY, type TestServer } from "@/tests/support/server";

export interface Timing {
  median: number;
  slowest: number;
}

export async function secondsOf(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return (performance.now() - start) / 1000;
}

export function timingOf(times: readonly number[]): Timing {
  const sorted = times.toSorted((a, b) => a - b);
  return { median: sorted[sorted.length >> 1] ?? 0, slowest: sorted.at(-1) ?? 0 };
}

/** Milliseconds per call, after two calls to warm up. */
export async function timed(work: () => Promise<unknown>, runs = 11): Promise<Timing> {
  const times: number[] = [];
  for (let run = -2; run < runs; run++) times.push(1000 * (await secondsOf(work)));
  return timingOf(times.slice(2));
}

/** Fetches a route or page to its last byte. Anything but a 200 fails the run. */
export async function fetchWhole(server: TestServer, path: string): Promise<void> {
  const response = await server.request(path);
  if (response.status !== 200)
    throw new Error(`${path} answered ${response.status}: ${await response.text()}\n${server.output}`);
  // An export can be longer than any string.
  await response.body?.pipeTo(new WritableStream());
}

/** Slower cards stream in after a page's verdict, so it is timed to both. */
export async function timePage(server: TestServer, makePath: () => string): Promise<[verdict: Timing, whole: Timing]> {
  const verdicts: number[] = [];
  const whole = await timed(async () => {
    const [path, start] = [makePath(), performance.now()];
    const response = await server.request(path);
    if (!response.ok || !response.body) throw new Error(`${path} answered ${response.status}`);
    let at: number | undefined;
    for await (const chunk of response.body as unknown as AsyncIterable<Uint8Array>) {
      if (at === undefined && Buffer.from(chunk).includes("data-verdict=")) at = performance.now() - start;
    }
    verdicts.push(at ?? performance.now() - start);
  });
  return [timingOf(verdicts.slice(2)), whole];
}

/** Not `fetch`, which would take a good part of the two cores from the server. */
export function call(server: TestServer, method: string, path: string, body?: string | Uint8Array): Promise<string> {
  return new Promise((resolve, reject) => {
    const headers = { authorization: `Bearer ${INGEST_KEY}` };
    request(server.url + path, { method, headers }, (response) => resolve(text(response)))
      .on("error", reject)
      .end(body);
  });
}

/** Does the work for each item, over several connections at once. */
export async function inParallel<Item>(
  items: IterableIterator<Item>,
  connections: number,
  work: (item: Item) => Promise<unknown>,
): Promise<void> {
  const worker = async (): Promise<void> => {
    for (const item of items) await work(item);
  };
  await Promise.all(Array.from({ length: connections }, worker));
}

/** Posts the bodies, and gives the number of records accepted. */
export async function postAll(
  server: TestServer,
  bodies: IterableIterator<string | Uint8Array>,
  connections: number,
): Promise<number> {
  let accepted = 0;
  await inParallel(bodies, connections, async (body) => {
    const answer = JSON.parse(await call(server, "POST", "/api/v1/turns", body));
    if (answer.rejected !== 0) throw new Error(`Not all were accepted: ${JSON.stringify(answer)}`);
    accepted += answer.accepted;
  });
  return accepted;
}

/** Samples the server's resident memory until the returned function is called, which gives the peak in MB. */
export function watchMemory(server: TestServer): () => number {
  let peak = 0;
  const sample = (): void => {
    // Starting `ps` from a process that holds all the test data would stall the load.
    const status = server.isRunning ? readFileSync(`/proc/${server.pid}/status`, "utf8") : "";
    peak = Math.max(peak, 1024 * Number(/VmRSS:\s+(\d+)/.exec(status)?.[1] ?? 0));
  };
  const sampler = setInterval(sample, 100).unref();
  return () => {
    clearInterval(sampler);
    sample();
    return peak / 1e6;
  };
}

/** The CPU time that a process has used so far. Linux counts it in hundredths of a second. */
export function cpuSeconds(pid: number | undefined): number {
  const fields = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1]?.split(" ") ?? [];
  return (Number(fields[11]) + Number(fields[12])) / 100;
}
