import { chromium } from "@playwright/test";
import { DAY } from "@/lib/time/units";
import { CHROMIUM } from "@/tests/support/chromium";
import { ADMIN_KEY } from "@/tests/support/server";
import { fetchWhole, timed, timePage, watchMemory } from "../measure";
import { report, reportTiming } from "../report";
import type { Bench } from "../suite";

const MAIN_PAGES = ["/", "/truncation", "/windows", "/cost", "/turns"];
const OTHER_PAGES = ["/sources", "/alerts", "/incidents", "/settings/keys", "/settings/data", "/settings/status"];

export async function run(bench: Bench): Promise<void> {
  const { server, targets, freshRange } = await bench.history();
  const peak = watchMemory(server);

  for (const days of [1, 30]) {
    for (const page of MAIN_PAGES) {
      const [verdict, whole] = await timePage(server, () => `${page}?${freshRange(days * DAY)}`);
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
