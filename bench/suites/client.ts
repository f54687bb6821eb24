import { performance } from "node:perf_hooks";
import { setTimeout as sleep } from "node:timers/promises";
import type { turnlog } from "@/client/index";
import { INGEST_KEY, ROOT } from "@/tests/support/server";
import { eventText, StubUpstream } from "@/tests/support/stub-upstream";
import { report } from "../report";
import type { Bench } from "../suite";

const WARM_UP = 100;
const CALLS = 301;

/** Between calls. It lets the client measure, so that its work is counted with the call that caused it. */
const PAUSE = 3;

const head = { id: "chatcmpl-abcdefghijklmnopqrstuvwxyz012", created: 1_800_000_000, model: "gpt-4o-2024-08-06" };
const usage = { prompt_tokens: 1000, completion_tokens: 200, total_tokens: 1200 };
const chunk = (delta: object, finish_reason: string | null): Record<string, unknown> => ({
  ...head,
  object: "chat.completion.chunk",
  choices: [{ index: 0, delta, finish_reason }],
});
const WHOLE = JSON.stringify({
  ...head,
  choices: [{ index: 0, message: { content: "word ".repeat(200) }, finish_reason: "stop" }],
  usage,
});
const EVENTS = [...Array(200).fill(chunk({ content: "word " }, null)), { ...chunk({}, "stop"), usage }].map((event) =>
  eventText([event]),
);

interface Cost {
  /** Until the app has the whole reply. */
  wait: number;
  /** The time for which the event loop was busy, to the end of the pause. */
  work: number;
}

async function time(send: typeof fetch, url: string, body: string): Promise<Cost> {
  const before = performance.eventLoopUtilization();
  const start = performance.now();
  await (await send(`${url}/chat/completions`, { method: "POST", body })).bytes();
  const wait = performance.now() - start;
  await sleep(PAUSE);
  return { wait, work: performance.eventLoopUtilization(before).active };
}

const median = (values: number[]): number => values.sort((a, b) => a - b)[values.length >> 1] ?? 0;

export async function run(bench: Bench): Promise<void> {
  const built: { turnlog: typeof turnlog } = await import(`${ROOT}/client/dist/index.js`);
  const [server, stub] = await Promise.all([bench.emptyServer(), StubUpstream.start()]);
  const log = built.turnlog({ url: server.url, key: INGEST_KEY, service: "bench", onWarning: () => undefined });
  const logged: typeof fetch = (...words) => log.with({ user: "u1", billing: "free" }, () => log.fetch(...words));

  async function measure(what: string, kilobytes: number, reply: string[]): Promise<void> {
    stub.answer = (response) => {
      stub.received.length = 0;
      for (const piece of reply) response.write(piece);
      response.end();
    };
    const messages = Array(kilobytes).fill({ role: "user", content: "x".repeat(970) });
    const body = JSON.stringify({ model: "gpt-4o", messages });
    const added: Cost[] = [];
    for (let call = -WARM_UP; call < CALLS; call++) {
      const [ours, plain] = [await time(logged, stub.url, body), await time(fetch, stub.url, body)];
      if (call >= 0) added.push({ wait: ours.wait - plain.wait, work: ours.work - plain.work });
    }
    const [wait = 0, work = 0] = (["wait", "work"] as const).map(
      (name) => 1000 * median(added.map((cost) => cost[name])),
    );
    report(
      `Added to a call, ${kilobytes} KB request, ${what}`,
      wait,
      "µs",
      { atMost: 1000 },
      `all work ${Math.round(work)}`,
    );
  }

  try {
    for (const kilobytes of [1, 140, 1000]) await measure("whole reply", kilobytes, [WHOLE]);
    await measure("200 events", 1, EVENTS);
    await log.flush();
    await server.stop();
    await measure("Turnlog down", 140, [WHOLE]);
  } finally {
    stub.close();
  }
}
