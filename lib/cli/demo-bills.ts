import { spend } from "@/lib/queries/cost";
import type { JsonObject } from "@/lib/records/types";
import { type App, datasetOf } from "@/lib/server/app";
import { saveAmount } from "@/lib/statement/amounts";
import { bucketStarts } from "@/lib/time/buckets";
import { monthAround, monthOf } from "@/lib/time/months";
import { DAY, floorTo } from "@/lib/time/units";

const SERVICE = "video";
/** On one day a script used the same key and logged nothing. */
const UNLOGGED = { daysAgo: 2, share: 0.35 };

/** What OpenRouter would say of the week's finished days. It is worked out from the logs, so that only one day parts. */
export async function listDemoTotals(app: App, now: number): Promise<JsonObject[]> {
  const today = floorTo(now, DAY);
  const span = { from: today - 7 * DAY, to: today };
  const { rows } = await spend(
    await datasetOf(app),
    { ...span, filters: { service: [SERVICE], provider: ["openrouter"] } },
    { groupBy: ["model"], limit: 10, buckets: bucketStarts(span, DAY, "UTC") },
  );
  return rows.flatMap(({ group, series = [] }) =>
    series
      .filter(({ turns }) => turns > 0)
      .map(({ start, turns, cost_usd, input_tokens }) => {
        const scale = Date.parse(start) === today - UNLOGGED.daysAgo * DAY ? 1 + UNLOGGED.share : 1;
        return {
          service: SERVICE,
          date: start.slice(0, 10),
          model: group.model,
          usage: Number(((cost_usd ?? 0) * scale).toFixed(4)),
          requests: Math.round(turns * scale),
          prompt_tokens: Math.round((input_tokens ?? 0) * scale),
        };
      }),
  );
}

/** Types in what Anthropic's console would show for the month so far, which is a little over the logs. */
export async function addDemoAmount(app: App, now: number): Promise<void> {
  const selection = { ...monthAround(now, "UTC"), filters: { provider: ["anthropic"] } };
  const { total } = await spend(await datasetOf(app), selection, { groupBy: [], limit: 1 });
  const usd = Number(((total.cost_usd ?? 0) * 1.006).toFixed(2));
  await saveAmount(app.settings, { month: monthOf(now, "UTC"), provider: "anthropic", model: "", service: "", usd });
}
