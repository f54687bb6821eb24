import { randomUUID } from "node:crypto";
import { HOUR } from "@/lib/time/units";
import type { TestServer } from "@/tests/support/server";
import { bodiesOf } from "../history";
import { call, inParallel, postAll, secondsOf, watchMemory } from "../measure";
import { report } from "../report";
import type { Bench } from "../suite";
import { traffic } from "../traffic";

const TURNS = 600_000;
const WARM_UP_BATCHES = 50;
const BATCH = 1000;

const OTHER_FIELDS = `env service instance route version provider model session user request_id billing stop_reason
  input_tokens output_tokens max_output_tokens text_length context_window duration_ms`.split(/\s+/);

function* twentyFieldTurns(turns: number): Generator<object> {
  for (const record of traffic({ from: Date.now() - HOUR, to: Date.now() }, { turns, pods: 72 })) {
    if (record.type) continue;
    const turn: Record<string, unknown> = { id: randomUUID(), ts: new Date(record.ts as number).toISOString() };
    for (const field of OTHER_FIELDS) turn[field] = record[field];
    yield turn;
  }
}

/** The yardstick for every format: how many lines of twenty fields bare `JSON.parse` reads in a second. */
export async function measureParsing(bodies = [...bodiesOf(twentyFieldTurns(TURNS / 3), BATCH)]): Promise<number> {
  const seconds = await secondsOf(() => {
    for (const body of bodies) for (const line of body.split("\n")) JSON.parse(line);
  });
  const rate = (bodies.length * BATCH) / seconds;
  report("Bare JSON.parse of lines with twenty fields", rate, "turns/s");
  return rate;
}

async function oneByOne(server: TestServer): Promise<void> {
  const singles = [...bodiesOf(twentyFieldTurns(6000), 1)];
  await postAll(server, singles.splice(0, 1000).values(), 32);
  const singly = await secondsOf(() => postAll(server, singles.values(), 32));
  report("Acknowledged, one per request on 32 connections", singles.length / singly, "turns/s");
  // Next answers OPTIONS with an empty handler of its own.
  const idly = await secondsOf(() => inParallel(singles.values(), 32, () => call(server, "OPTIONS", "/api/health")));
  report("An empty Next route", singles.length / idly, "calls/s");
  report("One per request, as a share of that", (100 * idly) / singly, "%", { atLeast: 70 });
  await server.stop();
}

export async function run(bench: Bench): Promise<void> {
  const bodies = [...bodiesOf(twentyFieldTurns(TURNS + WARM_UP_BATCHES * BATCH), BATCH)];
  const warmUp = bodies.splice(0, WARM_UP_BATCHES);
  const parsing = await measureParsing(bodies);

  await oneByOne(await bench.emptyServer());

  const server = await bench.emptyServer();
  const peak = watchMemory(server);
  const bytes = bodies.map((body) => Buffer.from(body));
  await postAll(server, warmUp.values(), 4);
  const posting = await secondsOf(() => postAll(server, bytes.values(), 4));
  const { total } = await server.read("truncation");
  if (total.turns !== TURNS + WARM_UP_BATCHES * BATCH) throw new Error(`${total.turns} turns were stored`);
  report("Acknowledged, in batches of 1,000 on 4 connections", TURNS / posting, "turns/s");
  report("As a share of bare JSON.parse", (100 * TURNS) / posting / parsing, "%", { atLeast: 100 / 6 });
  report("Peak memory", peak(), "MB", { atMost: 1000 });
}
