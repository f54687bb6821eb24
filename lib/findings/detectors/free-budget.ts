import type { Timeline } from "@/lib/queries/findings/timeline";
import { dollars } from "@/lib/text/figures";
import { DAY, floorTo, iso } from "@/lib/time/units";
import { type Detection, nameOf } from "../detection";
import { seriesEvidence } from "../evidence";
import type { Facts } from "../facts";
import { groupsOf, sum, sumOf } from "../rates";
import { cellsIn, hourStart, type Route, readSpending, toHourly } from "../spend/hours";
import { joinSlices, markRelapses, readEdges, type Slice, type SpendStretch, toTiming } from "../spend/timing";
import { thresholdsFor } from "../thresholds";

/** From the hour in which the budget was passed to the day's last with free spend. */
interface DayOver extends SpendStretch {
  day: number;
  budget: number;
  /** In the day's hours before `first`. */
  spentBefore: number;
  routes: readonly Route[];
}

function findDaysOver(hours: Timeline, service: string, routes: readonly Route[], budget: number): DayOver[] {
  const series = toHourly(hours, { service }, routes, "free");
  const days = groupsOf([...hours.starts.keys()], (hour) => floorTo(hourStart(hours, hour), DAY));
  return days.flatMap((inDay) => {
    const [opening] = inDay;
    const first = inDay.find((hour) => sum(series.usd, opening, hour) > budget);
    const last = inDay.findLast((hour) => series.usd[hour]) ?? opening;
    if (first === undefined || last < hours.first) return [];
    const day = floorTo(hourStart(hours, opening), DAY);
    return { series, first, last, day, budget, spentBefore: sum(series.usd, opening, first - 1), routes };
  });
}

function describeDay({ now }: Facts, hours: Timeline, over: DayOver, slices: readonly Slice[]): Detection {
  const { series, first, last, day, budget, spentBefore, routes } = over;
  const own = slices.filter(({ hour }) => hour >= first && hour <= last);
  const passed = own.findIndex((_, index) => spentBefore + sumOf(own.slice(0, index + 1), ({ usd }) => usd) > budget);
  const spent = spentBefore + sum(series.usd, first, last);
  const [dearest] = routes
    .map((route) => ({ ...route, usd: sumOf(cellsIn(route, day, day + DAY), (cell) => cell.free_usd) }))
    .sort((a, b) => b.usd - a.usd);
  const largest =
    dearest && routes.length > 1 ? ` The largest part is ${nameOf(dearest)}, at ${dollars(dearest.usd)}.` : "";
  return {
    ...toTiming(joinSlices(own.slice(Math.max(0, passed))), day + DAY <= now ? day + DAY : null),
    kind: "free_cost_rise",
    variant: "budget",
    where: series.where,
    narrowedTo: { billing: ["free"] },
    outcomes: [],
    severity: "critical",
    title: `Free turns on ${series.where.service} cost ${dollars(spent)} on ${iso(day).slice(0, 10)} (UTC), past the daily budget of ${dollars(budget)}.`,
    advice: `Limit free turns, or raise the budget in Settings.${largest}`,
    evidence: seriesEvidence(hours, "Free spend", "dollars", { part: series.usd, stretch: over }),
    turnCount: { among: "turns" },
    impact: { cost_usd: spent - budget, cost_is: "extra" },
  };
}

/** A service's free turns cost more in one UTC day than its budget. Each such day is an episode, which ends at midnight. */
export async function freeBudget(facts: Facts): Promise<Detection[]> {
  const { hours, services } = await facts.read(readSpending);
  const everyRoute = services.flatMap(({ routes }) => routes);
  const days = groupsOf(everyRoute, ({ service }) => service).flatMap((routes) => {
    const [{ service }] = routes;
    const budget = thresholdsFor(facts.thresholds, service).free_daily_budget_usd;
    return budget === 0 ? [] : findDaysOver(hours, service, routes, budget);
  });
  const slice = await readEdges(facts, days);
  const found = days.map((over) => describeDay(facts, hours, over, slice(over)));
  return markRelapses(found, ({ where }) => where);
}
