import type { RouteSpending } from "@/lib/queries/findings/spending";
import type { Timeline } from "@/lib/queries/findings/timeline";
import { dollars } from "@/lib/text/figures";
import { DAY, floorTo, iso } from "@/lib/time/units";
import { type Detection, nameOf } from "../detection";
import { seriesEvidence } from "../evidence";
import type { Facts } from "../facts";
import { FREE_TURNS, timingOfSpend } from "../free-turns";
import { added, groupsOf, sum } from "../rates";
import { routeSpending } from "../readings";

function overBudget(
  timeline: Timeline,
  routes: readonly [RouteSpending, ...RouteSpending[]],
  budget: number,
): Detection[] {
  const spend = added(routes.map((route) => route.free_usd));
  const last_ts = spend.map((_, bucket) => Math.max(...routes.map((route) => route.last_ts[bucket] ?? 0)));
  const days = groupsOf([...timeline.starts.entries()], ([, start]) => floorTo(start, DAY)).map((buckets) => ({
    first: buckets[0][0],
    last: buckets[0][0] + buckets.length - 1,
  }));
  const day = days.findLast(
    ({ first, last }) => sum(spend, first, last) > budget && sum(spend, Math.max(first, timeline.first), last) > 0,
  );
  if (!day) return [];
  const spent = sum(spend, day.first, day.last);
  const passed = spend.findIndex((_, bucket) => sum(spend, day.first, bucket) > budget);
  const next = last_ts.findIndex((time, bucket) => time > 0 && bucket > day.last);
  const where = { service: routes[0].where.service };
  const dearest =
    routes.toSorted((a, b) => sum(b.free_usd, day.first, day.last) - sum(a.free_usd, day.first, day.last))[0] ??
    routes[0];
  return [
    {
      ...FREE_TURNS,
      ...timingOfSpend(timeline, last_ts, { first: passed, last: day.last }, next < 0 ? null : next),
      variant: "budget",
      where,
      outcomes: [],
      severity: "critical",
      title: `Free turns on ${where.service} cost ${dollars(spent)} on ${iso(timeline.starts[day.first] ?? 0).slice(0, 10)} (UTC), past the daily budget of ${dollars(budget)}.`,
      advice: `Limit free turns, or raise the budget in Settings. The largest part is ${nameOf(dearest.where)}, at ${dollars(sum(dearest.free_usd, day.first, day.last))}.`,
      evidence: seriesEvidence(timeline, "Free spend", "dollars", {
        part: spend,
        stretch: { first: passed, last: day.last },
      }),
      impact: { cost_usd: spent - budget, cost_is: "extra" },
    },
  ];
}

/** A service's free turns cost more in one UTC day than its budget. */
export async function freeBudget(facts: Facts): Promise<Detection[]> {
  const budget = facts.thresholds.free_daily_budget_usd;
  const { timeline, routes } = await facts.read(routeSpending);
  if (budget === 0) return [];
  return groupsOf(routes, ({ where }) => where.service).flatMap((service) => overBudget(timeline, service, budget));
}
