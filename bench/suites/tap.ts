import { setTimeout as sleep } from "node:timers/promises";
import { startTap } from "@/tests/support/command";
import { StubUpstream, sendEvents } from "@/tests/support/stub-upstream";
import { report } from "../report";
import type { Bench } from "../suite";

const CALLS = 61;

/** No real model answers sooner, and the tap measures a request while it waits. */
const THINKING = 20;

const EVENTS = [
  ...Array(200).fill({ choices: [{ delta: { content: "word " } }] }),
  { choices: [{ delta: {}, finish_reason: "stop" }] },
];

async function firstByte(baseUrl: string, body: string): Promise<number> {
  const start = performance.now();
  const response = await fetch(`${baseUrl}/chat/completions`, { method: "POST", body });
  const reader = response.body?.getReader();
  await reader?.read();
  const elapsed = performance.now() - start;
  while (reader && !(await reader.read()).done);
  return elapsed;
}

export async function run(bench: Bench): Promise<void> {
  const [server, stub] = await Promise.all([bench.emptyServer(), StubUpstream.start()]);
  const tap = await startTap(server.url, stub.url, "--service", "bench");
  stub.answer = async (response) => {
    stub.received.length = 0;
    await sleep(THINKING);
    sendEvents(response, EVENTS).end();
  };

  async function measure(kilobytes: number, note = ""): Promise<void> {
    const body = JSON.stringify({
      model: "m",
      messages: Array(kilobytes).fill({ role: "user", content: "x".repeat(970) }),
    });
    const added: number[] = [];
    for (let call = 0; call < CALLS; call++)
      added.push((await firstByte(tap.url, body)) - (await firstByte(stub.url, body)));
    report(
      `Added to the first byte, ${kilobytes} KB request${note}`,
      added.sort((a, b) => a - b)[CALLS >> 1] ?? 0,
      "ms",
      { atMost: 5 },
    );
  }

  try {
    for (const kilobytes of [1, 140, 1000]) await measure(kilobytes);
    await server.stop();
    await measure(140, ", Turnlog down");
  } finally {
    await tap.stop();
    stub.close();
  }
}
