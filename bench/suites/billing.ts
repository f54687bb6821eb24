import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { JsonObject } from "@/lib/records/types";
import { openEmbeddedEngine } from "@/lib/store/embedded-engine";
import { EPOCH_MS, sql } from "@/lib/store/sql";
import { HOUR, MINUTE, SECOND } from "@/lib/time/units";
import { ndjson, TestServer } from "@/tests/support/server";
import { bodiesOf, type History } from "../history";
import { cpuSeconds, fetchWhole, postAll, secondsOf, type Timing, timed, timingOf, watchMemory } from "../measure";
import { report, reportTiming } from "../report";
import type { Bench } from "../suite";
import { traffic } from "../traffic";

const RECORDS = 100_000;
const SINGLE_REFUNDS = 13;
const LONGEST_WAIT = 10 * MINUTE;

/** Takes the label off the free turns, and gives refunds and plans that lie all over history, in no order. */
async function prepare(dataDir: string, { span }: History): Promise<{ refunds: JsonObject[]; plans: JsonObject[] }> {
  const engine = openEmbeddedEngine(join(dataDir, "records"));
  await engine.run(sql`ALTER TABLE turns UPDATE billing = '' WHERE billing = 'free'
    SETTINGS mutations_sync = 1, max_execution_time = 0`);
  const refunds = await engine.query<JsonObject>(sql`
    SELECT 'billing' AS type, ${EPOCH_MS} + ${HOUR} AS ts, service, request_id, 'refunded' AS billing FROM turns
    WHERE charged > 0 ORDER BY cityHash64(id) LIMIT ${RECORDS + SINGLE_REFUNDS}`);
  const users = await engine.query<JsonObject>(sql`
    SELECT service, user FROM turns WHERE billing = '' GROUP BY service, user ORDER BY cityHash64(service, user) LIMIT ${RECORDS}`);
  await engine.close();
  const plans = users.data.map((user) => ({ type: "billing", ts: span.from, ...user, billing: "free" }));
  return { refunds: refunds.data, plans };
}

/** Posts 100 new turns five times a second until `work` is done, and gives how long they took to be acknowledged. */
async function timeIngestDuring(server: TestServer, work: Promise<unknown>): Promise<Timing> {
  const times: number[] = [];
  const done = work.then(() => true);
  for (const deadline = Date.now() + LONGEST_WAIT; Date.now() < deadline;) {
    const body = ndjson(traffic({ from: Date.now() - HOUR, to: Date.now() }, { turns: 100, pods: 1 }));
    times.push(1000 * (await secondsOf(() => postAll(server, [body].values(), 1))));
    if (await Promise.race([done, sleep(200, false)])) break;
  }
  return timingOf(times);
}

async function untilApplied(server: TestServer): Promise<void> {
  const deadline = Date.now() + LONGEST_WAIT;
  while ((await (await server.request("/turns?from=now-1m")).text()).includes("being applied")) {
    if (Date.now() > deadline) throw new Error("The records were not applied");
    await sleep(SECOND);
  }
}

async function measureBulk(server: TestServer, what: string, records: readonly JsonObject[]): Promise<void> {
  const [peak, cpu] = [watchMemory(server), cpuSeconds(server.pid)];
  const applying = secondsOf(() => postAll(server, bodiesOf(records, 1000), 2).then(() => untilApplied(server)));
  const ingest = await timeIngestDuring(server, applying);
  const note = `${Math.round(cpuSeconds(server.pid) - cpu)} s of CPU, peak ${Math.round(peak())} MB`;
  report(
    `Posting and applying ${records.length.toLocaleString("en")} ${what}`,
    await applying,
    "s",
    { atMost: 60 },
    note,
  );
  reportTiming("A post of 100 turns meanwhile", ingest, 100);
}

async function measure(
  server: TestServer,
  history: History,
  { refunds, plans }: Awaited<ReturnType<typeof prepare>>,
): Promise<void> {
  const readCost = (): Promise<void> => fetchWhole(server, `/api/v1/cost?${history.freshRange()}`);
  const countTurns = async (billing: string): Promise<number> =>
    (await server.read("truncation", { billing, from: String(history.span.from), to: String(history.span.to) })).total
      .turns;
  reportTiming("GET cost, with no billing records", await timed(readCost));
  reportTiming("A post of 100 turns, with nothing else to do", await timeIngestDuring(server, sleep(3 * SECOND)));
  const single = refunds.splice(0, SINGLE_REFUNDS);
  const refundOne = (): Promise<unknown> => server.send(single.splice(0, 1)).then(() => server.read("sources"));
  reportTiming("One refund, until a read shows it", await timed(refundOne, SINGLE_REFUNDS - 2));

  const before = await countTurns("refunded");
  await measureBulk(server, "refunds", refunds);
  report("Turns that they refunded", (await countTurns("refunded")) - before, "");
  await measureBulk(server, "plans", plans);
  report("Turns that they labelled", await countTurns("free"), "");

  const deadline = Date.now() + LONGEST_WAIT;
  const rollingUp = await secondsOf(async () => {
    while ((await server.read("status")).hours_to_roll_up > 2 && Date.now() < deadline) await sleep(SECOND);
  });
  report("Until the rollups have caught up", rollingUp, "s");
  reportTiming("GET cost, with the plans and refunds", await timed(readCost));
}

/** Billing records change turns for good, so they are timed on a copy. */
export async function run(bench: Bench): Promise<void> {
  const history = await bench.history();
  const dataDir = mkdtempSync(join(tmpdir(), "turnlog-bench-"));
  try {
    await history.server.stop();
    cpSync(history.server.dataDir, dataDir, { recursive: true, verbatimSymlinks: true });
    const records = await prepare(dataDir, history);
    const server = await TestServer.start({ dataDir });
    await measure(server, history, records).finally(() => server.close());
  } finally {
    rmSync(dataDir, { recursive: true, force: true });
    await history.server.restart();
  }
}
