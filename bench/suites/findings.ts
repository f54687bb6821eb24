import { DAY, HOUR } from "@/lib/time/units";
import { fetchWhole, secondsOf, timed, watchMemory } from "../measure";
import { report, reportTiming } from "../report";
import type { Bench } from "../suite";

export async function run(bench: Bench): Promise<void> {
  const { server, targets, freshRange } = await bench.history();
  const peak = watchMemory(server);
  const time = async (what: string, path: string, length: number, target?: number): Promise<void> =>
    reportTiming(what, await timed(() => fetchWhole(server, path + freshRange(length)), 7), target);

  await time("1 hour: findings", "/api/v1/findings?", HOUR, 300);
  await time("1 day: findings", "/api/v1/findings?", DAY, 300);
  await time("1 day: findings?service=video", "/api/v1/findings?service=video&", DAY, 300);
  const first = await secondsOf(() => fetchWhole(server, `/api/v1/findings?${freshRange()}`));
  report("30 days: findings, the first time", 1000 * first, "ms");
  await time("30 days: findings", "/api/v1/findings?", 30 * DAY, 1000);
  await time("1 day: the Findings page", "/findings?", DAY);
  const { findings, total_findings } = await server.read("findings", freshRange(DAY));
  if (findings[0]) await time("1 day: the page of one finding", `/findings/${findings[0].id}?`, DAY);
  report("Findings in that day", total_findings, "");
  report("Peak memory", peak(), "MB", { atMost: targets.memory });
}
