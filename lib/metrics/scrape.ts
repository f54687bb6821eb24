import { z } from "zod";
import { currentProblems } from "@/lib/alerts/current-problems";
import { type App, datasetOf } from "@/lib/server/app";
import { DAY, MINUTE, NO_END, parseDuration } from "@/lib/time/units";
import { auditFamilies } from "./audits";
import { damageFamilies } from "./damage";
import { findingsJobFamilies } from "./findings-job";
import { gaugeText } from "./gauges";
import { healthOf } from "./health";
import { problemFamilies } from "./problems";
import { upkeepFamilies } from "./upkeep";

const range = "expected a length of time from 1m to 24h, such as 15m";

export const SCRAPE_PARAMETERS = z.strictObject({
  range: z.string().default("15m").transform(parseDuration).pipe(z.number(range).min(MINUTE, range).max(DAY, range)),
});

/**
 * The audits are gauges over a trailing range, read from the store. Counters kept at ingest would count
 * a resend twice, an import as a spike, and a price or startup that came late not at all.
 */
export async function scrape(app: App, length: number): Promise<Response> {
  const now = Date.now();
  const data = await datasetOf(app);
  const families = await Promise.all([
    auditFamilies(data, { from: now - length, to: NO_END, filters: {} }, now),
    currentProblems(app, data, now).then(problemFamilies),
    upkeepFamilies(app, data, now),
    damageFamilies(app),
    findingsJobFamilies(app.episodes),
  ]);
  const { registry } = healthOf(app);
  const text = `${await gaugeText(families.flat())}\n${await registry.metrics()}`;
  return new Response(text, { headers: { "content-type": registry.contentType, "cache-control": "no-store" } });
}
