import { execFileSync } from "node:child_process";
import type { TestServer } from "@/tests/support/server";

export interface Timing {
  median: number;
  slowest: number;
}

export async function secondsOf(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return (performance.now() - start) / 1000;
}

/** Milliseconds per call, after two calls to warm up. */
export async function timed(work: () => Promise<unknown>, runs = 11): Promise<Timing> {
  const times: number[] = [];
  for (let run = -2; run < runs; run++) times.push(1000 * (await secondsOf(work)));
  const sorted = times.slice(2).sort((a, b) => a - b);
  return { median: sorted[runs >> 1] ?? 0, slowest: sorted.at(-1) ?? 0 };
}

/** Fetches a route or page to its last byte. Anything but a 200 fails the run. */
export async function fetchWhole(server: TestServer, path: string): Promise<void> {
  const response = await server.request(path);
  const body = await response.text();
  if (response.status !== 200)
    throw new Error(`${path} answered ${response.status}: ${body.slice(0, 500)}\n${server.output}`);
}

/** Posts the bodies over several connections at once, and gives the number of records accepted. */
export async function postAll(
  server: TestServer,
  bodies: IterableIterator<BodyInit>,
  connections: number,
): Promise<number> {
  let accepted = 0;
  const sender = async (): Promise<void> => {
    for (const body of bodies) {
      const answer = await (await server.post(body)).json();
      if (answer.rejected !== 0) throw new Error(`Not all were accepted: ${JSON.stringify(answer)}`);
      accepted += answer.accepted;
    }
  };
  await Promise.all(Array.from({ length: connections }, sender));
  return accepted;
}

/** Samples the server's resident memory until the returned function is called, which gives the peak in MB. */
export function watchMemory(server: TestServer): () => number {
  let peak = 0;
  const sample = (): void => {
    peak = Math.max(peak, Number(execFileSync("ps", ["-o", "rss=", "-p", String(server.pid)])) * 1024);
  };
  const sampler = setInterval(sample, 500).unref();
  return () => {
    clearInterval(sampler);
    sample();
    return peak / 1e6;
  };
}
