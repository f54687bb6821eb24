import { setTimeout as sleep } from "node:timers/promises";
import { MINUTE } from "@/lib/time/units";
import { traffic } from "@/tests/alerts/traffic";
import { startReceiver } from "@/tests/support/receiver";
import type { TestServer } from "@/tests/support/server";
import { fetchWhole, secondsOf, timed } from "../measure";
import { report, reportTiming } from "../report";
import type { Bench } from "../suite";

const PROBLEMS = 100;

async function reportScrapes(what: string, server: TestServer, path: string): Promise<void> {
  const lines = (await (await server.request(path)).text()).split("\n");
  const series = lines.filter((line) => /^\w/.test(line)).length;
  reportTiming(`${what}: ${path}, ${series} series`, await timed(() => fetchWhole(server, path), 7), 1000);
}

export async function run(bench: Bench): Promise<void> {
  const [server, hook] = await Promise.all([bench.emptyServer(), startReceiver()]);
  const secondsUntil = (alerts: number): Promise<number> =>
    secondsOf(async () => {
      const deadline = Date.now() + 2 * MINUTE;
      while (hook.received.length < alerts) {
        if (Date.now() > deadline) throw new Error(`Only ${hook.received.length} of ${alerts} alerts came.`);
        await sleep(20);
      }
    });
  try {
    await server.write("POST", "channels", { type: "webhook", url: hook.url });
    await server.send(traffic("first", "cut", 10, 0));
    report("From bad turns to their alert", await secondsUntil(1), "s", { atMost: 60 });
    // A check has just run, so these wait the longest. On one model they would be one problem.
    const faults = Array.from({ length: PROBLEMS }, (_, index) =>
      traffic(`s${index}`, "cut", 10, 0, { model: `model-${index}` }),
    );
    await server.send(faults.flat());
    report(`From ${PROBLEMS} problems at once to the last alert`, await secondsUntil(1 + PROBLEMS), "s", {
      atMost: 60,
    });
  } finally {
    await hook.close();
  }
  reportTiming("The Alerts page, with 50 deliveries", await timed(() => fetchWhole(server, "/alerts")), 100);
  await reportScrapes(`${PROBLEMS} faulty services`, server, "/metrics");

  const history = await bench.history();
  for (const path of ["/metrics", "/metrics?range=24h"]) await reportScrapes("With history", history.server, path);
  reportTiming("With history: the Alerts page", await timed(() => fetchWhole(history.server, "/alerts")), 100);
}
