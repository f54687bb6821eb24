import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { HOUR, SECOND } from "@/lib/time/units";
import { traffic as faultyTraffic } from "@/tests/alerts/traffic";
import { startReceiver } from "@/tests/support/receiver";
import { TestServer } from "@/tests/support/server";
import { bodiesOf, type History } from "./history";
import { fetchWhole, postAll, secondsOf, watchMemory } from "./measure";
import { report } from "./report";
import { traffic } from "./traffic";

const TURNS_PER_SECOND = 20_000;
const BATCH = 1000;
const CONNECTIONS = 4;
const LEAD_IN = 15 * SECOND;
const LONGEST_WAIT = 90 * SECOND;
const LONGEST_RUN = 300 * SECOND;

/** Sends turns stamped with the present, at a steady rate, until stopped. Gives the rate that was acknowledged. */
async function sendLive(server: TestServer, pods: number, stop: AbortSignal): Promise<number> {
  const records = [...traffic({ from: 0, to: HOUR }, { turns: TURNS_PER_SECOND, pods })];
  const unstamped = records.filter((record) => !record.type).map((record) => ({ ...record, ts: 0 }));
  const templates = [...bodiesOf(unstamped, BATCH)];
  const start = Date.now();
  let [begun, accepted] = [0, 0];
  const sender = async (): Promise<void> => {
    while (!stop.aborted) {
      const batch = begun++;
      await sleep(Math.max(0, start + (batch * BATCH * SECOND) / TURNS_PER_SECOND - Date.now()));
      const body = templates[batch % templates.length]?.replaceAll('"ts":0', `"ts":${Date.now()}`) ?? "";
      const count = await postAll(server, [body].values(), 1);
      accepted += count;
    }
  };
  await Promise.all(Array.from({ length: CONNECTIONS }, sender));
  return (accepted * SECOND) / (Date.now() - start);
}

/** One fault after another, since the later ones meet more turns that are not rolled up yet. */
export async function reportAlertDelay(server: TestServer): Promise<void> {
  const hook = await startReceiver();
  try {
    const services = ["first", "second", "third"];
    await server.write("POST", "channels", { type: "webhook", url: hook.url, service: services });
    for (const service of services) {
      await server.send(faultyTraffic(service, "cut", 10, 0, { model: `model-of-${service}` }));
      const hasAlerted = (): boolean => JSON.stringify(hook.bodies()).includes(`model-of-${service}`);
      const seconds = await secondsOf(async () => {
        for (let waited = 0; waited < LONGEST_WAIT && !hasAlerted(); waited += SECOND) await sleep(SECOND);
      });
      const what = `From the ${service} fault to its alert, in ${TURNS_PER_SECOND.toLocaleString("en")} turns a second`;
      report(what, seconds, "s", { atMost: 60 });
    }
  } finally {
    await hook.close();
  }
}

type Work = (server: TestServer) => Promise<void>;

async function workWhileSending(server: TestServer, { pods, targets }: History, work: Work): Promise<void> {
  // A server that has been running has judged its history.
  await fetchWhole(server, "/api/v1/findings");
  const peak = watchMemory(server);
  const done = new AbortController();
  const sending = sendLive(server, pods, AbortSignal.any([done.signal, AbortSignal.timeout(LONGEST_RUN)]));
  try {
    await sleep(LEAD_IN);
    await work(server);
  } finally {
    done.abort();
  }
  report("Acknowledged meanwhile", await sending, "turns/s", { atLeast: 0.98 * TURNS_PER_SECOND });
  report("Peak memory meanwhile", peak(), "MB", { atMost: targets.memory });
}

/** Does the work while live turns stream in. It takes a copy, so that the history stays as it was loaded. */
export async function underLoad(history: History, work: Work): Promise<void> {
  const original = history.server;
  const dataDir = mkdtempSync(join(tmpdir(), "turnlog-bench-"));
  await original.stop();
  try {
    cpSync(original.dataDir, dataDir, { recursive: true, verbatimSymlinks: true });
    const server = await TestServer.start({ dataDir });
    await workWhileSending(server, history, work).finally(() => server.close());
  } finally {
    rmSync(dataDir, { recursive: true, force: true });
    await original.restart();
  }
}
