import { HOUR } from "@/lib/time/units";
import { underLoad } from "../live-load";
import { fetchWhole, timed } from "../measure";
import { reportTiming } from "../report";
import type { Bench } from "../suite";

const READS = ["/api/v1/truncation", "/api/v1/cost", "/api/v1/windows", "/api/v1/turns", "/truncation", "/cost"];

export async function run(bench: Bench): Promise<void> {
  const history = await bench.history();
  const { span, targets } = history;
  await underLoad(history, async (server) => {
    for (const path of READS) {
      const timing = await timed(() =>
        fetchWhole(server, `${path}?from=${span.from + Math.floor(Math.random() * HOUR)}`),
      );
      reportTiming(
        `30 days and the live turns: ${path}`,
        timing,
        2 * (path.startsWith("/api") ? targets.read : targets.page),
      );
    }
  });
}
