import { setTimeout as sleep } from "node:timers/promises";
import { DAY, HOUR, SECOND } from "@/lib/time/units";
import { startReceiver } from "@/tests/support/receiver";
import type { TestServer } from "@/tests/support/server";
import { reportAlertDelay, underLoad } from "../live-load";
import { cpuSeconds, fetchWhole, secondsOf, timed, timePage, watchMemory } from "../measure";
import { report, reportTiming } from "../report";
import type { Bench } from "../suite";

const IDLE_SECONDS = 120;

async function reportIdleCpu(server: TestServer): Promise<void> {
  const hook = await startReceiver();
  const channel = await server.write("POST", "channels", { type: "webhook", url: hook.url });
  try {
    // The first check of a new channel is no idling.
    await sleep(10 * SECOND);
    const before = cpuSeconds(server.pid);
    await sleep(IDLE_SECONDS * SECOND);
    const share = (cpuSeconds(server.pid) - before) / IDLE_SECONDS;
    report("Idle with a channel, of one core", 100 * share, "%", { atMost: 2 });
  } finally {
    await server.write("DELETE", `channels/${channel.id}`);
    await hook.close();
  }
}

export async function run(bench: Bench): Promise<void> {
  const history = await bench.history();
  const { server, span, targets, freshRange } = history;
  const peak = watchMemory(server);
  const time = async (what: string, path: string, length: number, target?: number): Promise<void> =>
    reportTiming(what, await timed(() => fetchWhole(server, path + freshRange(length)), 7), target);

  // A new threshold has every week judged again, and the API waits for that.
  await server.write("PATCH", "thresholds", { looping_cap: 30_000 + Math.floor(Math.random() * 2000) });
  report("Judging the 30 days afresh", await secondsOf(() => fetchWhole(server, "/api/v1/findings")), "s");
  await time("1 hour: findings", "/api/v1/findings?", HOUR, targets.page);
  await time("1 day: findings", "/api/v1/findings?", DAY, targets.page);
  await time("1 day: findings?service=video", "/api/v1/findings?service=video&", DAY, targets.page);
  await time("30 days: findings", "/api/v1/findings?", 30 * DAY, targets.page);
  // The ranges above all end at about one time, so the turns at their edges are soon in memory. These never are.
  let day = 0;
  const unread = (): string => {
    const from = span.from + ++day * 2.7 * DAY;
    return `/api/v1/findings?from=${Math.round(from)}&to=${Math.round(from + DAY)}`;
  };
  reportTiming("1 day that nobody has read yet: findings", await timed(() => fetchWhole(server, unread()), 7));
  for (const [range, length] of [
    ["1 day", DAY],
    ["30 days", 30 * DAY],
  ] as const) {
    const [verdict] = await timePage(server, () => `/?${freshRange(length)}`);
    reportTiming(`${range}: the overview, to its verdict`, verdict, targets.page);
  }
  await time("1 day: findings of one user, found on demand", "/api/v1/findings?user=nobody&", DAY);
  await time("1 day: the Findings page", "/findings?", DAY);
  const { findings, total_findings } = await server.read("findings", freshRange(DAY));
  if (findings[0]) await time("1 day: the page of one finding", `/findings/${findings[0].id}?`, DAY);
  await reportIdleCpu(server);
  report("Findings in that day", total_findings, "");
  report("Peak memory", peak(), "MB", { atMost: targets.memory });
  await underLoad(history, reportAlertDelay);
}
