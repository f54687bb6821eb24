import { periodBefore, type RouteSpending } from "@/lib/queries/findings/spending";
import { spanOfBuckets, type Timeline } from "@/lib/queries/findings/timeline";
import { decimal, dollars } from "@/lib/text/figures";
import { DAY } from "@/lib/time/units";
import { type Detection, nameOf } from "../detection";
import { seriesEvidence } from "../evidence";
import type { Facts } from "../facts";
import { FREE_TURNS, timingOfSpend, whyDearer } from "../free-turns";
import { levelShift } from "../level-shift";
import { sum, sumOf } from "../rates";
import { routeSpending } from "../readings";

const LEAST_TURNS = 50;

/** A rise that has cost less than this is only a note. */
const WORTH_WAKING_USD = 1;

async function dearerTurns(facts: Facts, timeline: Timeline, route: RouteSpending): Promise<Detection | undefined> {
  const factor = facts.thresholds.free_cost_rise;
  const level = { part: route.free_usd, whole: route.free_firsts, turns: route.free_firsts };
  const shift = levelShift(level, { factor, least: LEAST_TURNS, scatter: 0.8 }, timeline.first);
  if (!shift) return undefined;
  const extra = (first: number): number =>
    sum(route.free_usd, first, shift.last) - shift.before * sum(route.free_firsts, first, shift.last);
  return {
    ...FREE_TURNS,
    ...timingOfSpend(timeline, route.last_ts, shift, shift.endedBy),
    ...(await whyDearer(
      facts,
      route.where,
      [spanOfBuckets(timeline, 0, shift.first - 1), spanOfBuckets(timeline, shift.first, shift.last)],
      "each",
    )),
    where: route.where,
    severity: extra(shift.first) >= WORTH_WAKING_USD ? "warning" : "info",
    title: `A free turn on ${nameOf(route.where)} went from ${dollars(shift.before)} to ${dollars(shift.during)}, ${decimal(Number((shift.during / shift.before).toFixed(1)))} times as much.`,
    evidence: seriesEvidence(timeline, "Cost per free turn", "dollars", {
      ...level,
      stretch: shift,
      line: { label: "Before", value: shift.before },
    }),
    impact: { cost_usd: extra(Math.max(shift.first, timeline.first)), cost_is: "extra" },
  };
}

async function higherSpend(facts: Facts, timeline: Timeline, route: RouteSpending): Promise<Detection | undefined> {
  const factor = facts.thresholds.free_cost_rise;
  const { range, starts, first } = timeline;
  const length = range.to - range.from;
  const during = { first, last: starts.length - 1 };
  const before = { first: starts.indexOf(periodBefore(range).from), last: first - 1 };
  const spentEarlierBy = (shift: number): number =>
    sumOf([...starts.keys()], (bucket) => {
      const { from, to } = spanOfBuckets(timeline, bucket, bucket);
      const overlap = Math.min(to, range.to - shift) - Math.max(from, range.from - shift);
      return shift >= length && overlap > 0 ? ((route.free_usd[bucket] ?? 0) * overlap) / (to - from) : 0;
    });
  const [spent, was] = [sum(route.free_usd, first), sum(route.free_usd, before.first, before.last)];
  // Mornings and Mondays are no rise, and nor is a route that began part-way through the period before.
  const usual = Math.max(was, spentEarlierBy(DAY), spentEarlierBy(7 * DAY));
  const established =
    sum(route.free_firsts, 0, before.first) > 0 && sum(route.free_firsts, before.first, before.last) >= LEAST_TURNS;
  if (before.first < 0 || !established || was === 0 || spent < factor * usual) return undefined;
  return {
    ...FREE_TURNS,
    ...timingOfSpend(timeline, route.last_ts, during, null),
    ...(await whyDearer(facts, route.where, [spanOfBuckets(timeline, before.first, before.last), range], "total")),
    began: null,
    where: route.where,
    // Traffic swings by half on its own, so a warning takes twice the rise.
    severity: spent >= 2 * factor * usual && spent - was >= WORTH_WAKING_USD ? "warning" : "info",
    title: `Free turns on ${nameOf(route.where)} cost ${dollars(spent)}, against ${dollars(was)} in the period before.`,
    evidence: seriesEvidence(timeline, "Free spend", "dollars", { part: route.free_usd, stretch: during }),
    impact: { cost_usd: spent - was, cost_is: "extra" },
  };
}

/** Free turns cost more than they did, each or all together. */
export async function freeCostRise(facts: Facts): Promise<Detection[]> {
  const { timeline, routes } = await facts.read(routeSpending);
  const detections = routes.map(
    async (route) => (await dearerTurns(facts, timeline, route)) ?? higherSpend(facts, timeline, route),
  );
  return (await Promise.all(detections)).filter((detection) => detection !== undefined);
}
