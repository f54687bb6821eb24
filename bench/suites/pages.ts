import { chromium } from "@playwright/test";
import { DAY } from "@/lib/time/units";
import { CHROMIUM } from "@/tests/support/chromium";
import { ADMIN_KEY } from "@/tests/support/server";
import { fetchWhole, type Timing, timed, timingOf, watchMemory } from "../measure";
import { report, reportTiming } from "../report";
import type { Bench } from "../suite";

const MAIN_PAGES = ["/", "/truncation", "/windows", "/cost", "/turns"];
const OTHER_PAGES = ["/sources", "/alerts", "/incidents", "/settings/keys", "/settings/data", "/settings/status"];

export async function run(bench: Bench): Promise<void> {
  const { server, targets, freshRange } = await bench.history();
  const peak = watchMemory(server);

  /** Slower cards stream in after the verdict, so a page is timed to both. */
  async function serve(page: string, days: number): Promise<[verdict: Timing, whole: Timing]> {
    const verdicts: number[] = [];
    const whole = await timed(async () => {
      const start = performance.now();
      const response = await server.request(`${page}?${freshRange(days * DAY)}`);
      if (!response.ok || !response.body) throw new Error(`${page} answered ${response.status}`);
      let at: number | undefined;
      for await (const chunk of response.body as unknown as AsyncIterable<Uint8Array>) {
        if (at === undefined && Buffer.from(chunk).includes("data-verdict=")) at = performance.now() - start;
      }
      verdicts.push(at ?? performance.now() - start);
    });
    return [timingOf(verdicts.slice(2)), whole];
  }

  for (const days of [1, 30]) {
    for (const page of MAIN_PAGES) {
      const [verdict, whole] = await serve(page, days);
      reportTiming(`${days === 1 ? "1 day" : `${days} days`}: ${page}, to its verdict`, verdict, targets.page);
      reportTiming("  to its last byte", whole, targets.page);
    }
  }
  for (const page of OTHER_PAGES) reportTiming(page, await timed(() => fetchWhole(server, page), 5));
  report("Peak memory", peak(), "MB", { atMost: targets.memory });

  const browser = await chromium.launch({ executablePath: CHROMIUM });
  try {
    const tab = await browser.newPage({ extraHTTPHeaders: { authorization: `Bearer ${ADMIN_KEY}` } });
    for (const page of MAIN_PAGES) {
      const drawn = await timed(async () => {
        await tab.goto(`${server.url}${page}?${freshRange(DAY)}`);
        await tab.waitForSelector(page === "/windows" ? "figure" : ".recharts-bar-rectangle path", {
          state: "attached",
        });
      }, 3);
      reportTiming(`1 day: ${page}, drawn in Chromium`, drawn, 1000);
    }
  } finally {
    await browser.close();
  }
}
