import { DAY } from "@/lib/time/units";
import { fetchWhole, timed, watchMemory } from "../measure";
import { report, reportTiming } from "../report";
import type { Bench } from "../suite";

const PAGES = ["/", "/truncation", "/windows", "/cost", "/turns"];

export async function run(bench: Bench): Promise<void> {
  const { server, freshRange } = await bench.history();
  const peak = watchMemory(server);
  for (const days of [1, 30]) {
    for (const page of PAGES) {
      const timing = await timed(() => fetchWhole(server, `${page}?${freshRange(days * DAY)}`));
      reportTiming(`${days === 1 ? "1 day" : `${days} days`}: ${page}`, timing, 100);
    }
  }
  report("Peak memory", peak(), "MB", { atMost: 1000 });
}
