import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Readable } from "node:stream";
import { pino } from "pino";
import { ingest } from "@/lib/ingest/ingest";
import { cost } from "@/lib/queries/cost";
import { type App, datasetOf } from "@/lib/server/app";
import { readConfig } from "@/lib/server/config";
import { closeApp, openApp } from "@/lib/server/open-app";
import { readStatement } from "@/lib/statement/statement";
import { RollupBuilder } from "@/lib/store/rollups/builder";
import { sql } from "@/lib/store/sql";
import { monthAround, monthOf } from "@/lib/time/months";
import { DAY, type Span } from "@/lib/time/units";
import { ROOT } from "@/tests/support/server";
import { copySpan } from "../copy-forward";
import { bodiesOf, type History } from "../history";
import { fetchWhole, type Timing, timed } from "../measure";
import { report, reportTiming } from "../report";
import type { Bench } from "../suite";
import { traffic } from "../traffic";

const COST_READS = ["cost", "cost?sort=cost&group_by=service,model", "cost?interval=1mo", "cost?format=csv"];

/** The store whose history grows is this much less busy than the shared one, or a year of it would take an hour to make. */
const THINNER = 50;
const OLDER_COPIES = 5;
const MOST_SLOWDOWN_PERCENT = 120;

async function againstScan({ server, scan, span, targets, freshRange }: History): Promise<void> {
  async function measure(what: string, path: () => string): Promise<void> {
    const { median } = await timed(() => fetchWhole(server, `/api/v1/${path()}`));
    report(what, median, "ms", { atMost: targets.read }, `${Math.round((100 * median) / scan.median)}% of the scan`);
  }
  reportTiming("One plain FINAL scan of 30 days", scan);
  for (const path of COST_READS) {
    await measure(`30 days: ${path}`, () => `${path}${path.includes("?") ? "&" : "?"}${freshRange()}`);
  }

  // With the month before it, this month holds the whole history.
  const month = monthOf(span.to, "UTC");
  await measure("statement", () => `statement?month=${month}`);
  await measure("statement, in Kolkata", () => `statement?month=${month}&tz=Asia/Kolkata`);
  await server.write("PUT", "statement/amounts", { month, provider: "openai", usd: 1 });
  await measure("statement, beside a provider's bill", () => `statement?month=${month}`);
  await server.write("DELETE", `statement/amounts?month=${month}&provider=openai`);

  const users = (): Promise<void> =>
    fetchWhole(server, `/api/v1/cost?billing=free&group_by=user&sort=cost&limit=11&${freshRange()}`);
  reportTiming("30 days: the costliest free users", await timed(users, 3));
}

async function timeReads(app: App, { to }: Span): Promise<Record<"cost" | "statement", Timing>> {
  await app.store.engine.run(sql`OPTIMIZE TABLE turns FINAL SETTINGS optimize_skip_merged_partitions = 1`);
  await new RollupBuilder(app.store).buildAll();
  const selection = { from: to - 30 * DAY, to, filters: {} };
  const asked = { month: monthOf(to - 1, "UTC"), tz: "UTC", filters: {} };
  return {
    cost: await timed(async () => cost(await datasetOf(app), selection, { groupBy: ["model"], limit: 100 }), 31),
    statement: await timed(async () => readStatement(await datasetOf(app), app.settings, asked), 31),
  };
}

/** In this process, since a server would be busy finding faults in all the new history. */
async function withOlderHistory({ turns, pods }: History): Promise<void> {
  const span = { from: monthAround(Date.now(), "UTC", -3).from, to: monthAround(Date.now(), "UTC", -1).from };
  const dataDir = mkdtempSync(join(tmpdir(), "turnlog-bench-"));
  const app = await openApp(readConfig({ TURNLOG_DATA_DIR: dataDir }, ROOT), pino({ level: "warn" }));
  try {
    const records = traffic(span, { turns: Math.ceil((2 * turns) / THINNER), pods: Math.ceil(pods / THINNER) });
    for (const body of bodiesOf(records, 5000)) {
      await ingest(app.store, Readable.from([Buffer.from(body)]), new URLSearchParams());
    }
    const alone = await timeReads(app, span);
    for (let copy = 1; copy <= OLDER_COPIES; copy++) {
      await copySpan(app.store.engine, span, copy, -copy * (span.to - span.from));
    }
    const grown = await timeReads(app, span);
    for (const read of ["cost", "statement"] as const) {
      const [before, after] = [alone[read].median, grown[read].median];
      const note = `${before.toFixed(0)} ms, then ${after.toFixed(0)}`;
      const what = `${read} with a year stored, against two months`;
      report(what, (100 * after) / before, "%", { atMost: MOST_SLOWDOWN_PERCENT }, note);
    }
  } finally {
    await closeApp(app);
    rmSync(dataDir, { recursive: true });
  }
}

export async function run(bench: Bench): Promise<void> {
  const history = await bench.history();
  await againstScan(history);
  await withOlderHistory(history);
}
