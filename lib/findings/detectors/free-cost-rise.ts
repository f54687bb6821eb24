import type { Outlay, RouteSpending } from "@/lib/queries/findings/spending";
import { spanOfBuckets, type Timeline } from "@/lib/queries/findings/timeline";
import { BROKEN_OUTCOMES } from "@/lib/records/outcome";
import { decimal, dollars, listed } from "@/lib/text/figures";
import { DAY, floorTo, iso } from "@/lib/time/units";
import type { Spell } from "../course";
import { type Draft, nameOf, roughTimingOf, type Timing } from "../draft";
import { seriesEvidence } from "../evidence";
import { levelShift } from "../level-shift";
import { added, groupsOf, sum, sumOf } from "../rates";
import { outlays } from "../readings";
import type { Survey } from "../survey";
import type { Thresholds } from "../thresholds";

const LEAST_TURNS = 50;

/** A rise that has cost less than this is only a note. */
const WORTH_WAKING_USD = 1;

const CURES = {
  volume: "More free turns are being served: check for abuse, and for limits per user.",
  "tokens per turn": "Turns have grown: look at the prompt, the history kept, the cap and the reasoning effort.",
  retries: "More calls are retries: fix what makes the first attempt fail.",
  price: "Each token costs more: look for a dearer model, a new price, more output or fewer cache hits.",
};
type Factor = keyof typeof CURES;

/** The four factors whose product is the spend. */
function factorsOf(outlay: Outlay, { first, last }: Spell): Record<Factor, number> {
  const [usd, tokens, turns, firsts] = [outlay.free_usd, outlay.free_tokens, outlay.free_turns, outlay.free_firsts].map(
    (values) => sum(values, first, last),
  ) as [number, number, number, number];
  return { volume: firsts, "tokens per turn": tokens / turns, retries: turns / firsts, price: usd / (tokens || turns) };
}

function split(
  outlay: Outlay,
  before: Spell,
  during: Spell,
  names: readonly Factor[],
): Pick<Draft, "advice" | "outcomes"> {
  const [was, is] = [factorsOf(outlay, before), factorsOf(outlay, during)];
  const changes = names
    .map((name) => ({ name, times: is[name] / was[name] }))
    .filter(({ times }) => Number.isFinite(times))
    .sort((a, b) => b.times - a.times);
  const main = changes[0]?.name ?? "price";
  return {
    advice: `${CURES[main]} The rise splits into ${listed(changes.map(({ name, times }) => `${name} ×${decimal(times)}`))}.`,
    // Only through retries does it follow from a fault in the turns.
    outcomes: main === "retries" ? [...BROKEN_OUTCOMES, "error"] : [],
  };
}

function timing(timeline: Timeline, last_ts: readonly number[], spell: Spell, endedBy: number | null): Timing {
  const spells = [{ first: Math.max(spell.first, timeline.first), last: spell.last }];

  const resolvedAt = endedBy === null ? null : (last_ts[endedBy] ?? null);
  return roughTimingOf(
    timeline,
    { spells, began: spell.first, reopened: false, resolvedAt },
    { first_ts: timeline.starts, last_ts },
    last_ts,
  );
}

const FREE_TURNS = { kind: "free_cost_rise", narrowedTo: { billing: ["free"] }, toll: { among: "turns" } } as const;

function dearerTurns(timeline: Timeline, route: RouteSpending, factor: number): Draft | undefined {
  const level = { part: route.free_usd, whole: route.free_firsts, turns: route.free_firsts };
  const shift = levelShift(level, { factor, least: LEAST_TURNS, scatter: 0.8 }, timeline.first);
  if (!shift) return undefined;
  const extra = (first: number): number =>
    sum(route.free_usd, first, shift.last) - shift.before * sum(route.free_firsts, first, shift.last);
  return {
    ...FREE_TURNS,
    ...timing(timeline, route.last_ts, shift, shift.endedBy),
    ...split(route, { first: 0, last: shift.first - 1 }, shift, ["tokens per turn", "retries", "price"]),
    where: route.where,
    severity: extra(shift.first) >= WORTH_WAKING_USD ? "warning" : "info",
    title: `A free turn on ${nameOf(route.where)} went from ${dollars(shift.before)} to ${dollars(shift.during)}, ${decimal(Number((shift.during / shift.before).toFixed(1)))} times as much.`,
    evidence: seriesEvidence(timeline, "Cost per free turn", "dollars", {
      ...level,
      spells: [shift],
      line: { label: "Before", value: shift.before },
    }),
    impact: { cost_usd: extra(Math.max(shift.first, timeline.first)), cost_is: "extra" },
  };
}

function higherSpend(timeline: Timeline, route: RouteSpending, factor: number): Draft | undefined {
  const { range, starts, first } = timeline;
  const length = range.to - range.from;
  const during = { first, last: starts.length - 1 };
  const before = { first: starts.indexOf(range.from - length), last: first - 1 };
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
    sum(route.free_turns, 0, before.first) > 0 && sum(route.free_firsts, before.first, before.last) >= LEAST_TURNS;
  if (before.first < 0 || !established || was === 0 || spent < factor * usual) return undefined;
  return {
    ...FREE_TURNS,
    ...timing(timeline, route.last_ts, during, null),
    ...split(route, before, during, Object.keys(CURES) as Factor[]),
    began: null,
    where: route.where,
    // Traffic swings by half on its own, so a warning takes twice the rise.
    severity: spent >= 2 * factor * usual && spent - was >= WORTH_WAKING_USD ? "warning" : "info",
    title: `Free turns on ${nameOf(route.where)} cost ${dollars(spent)}, against ${dollars(was)} in the period before.`,
    evidence: seriesEvidence(timeline, "Free spend", "dollars", { part: route.free_usd, spells: [during] }),
    impact: { cost_usd: spent - was, cost_is: "extra" },
  };
}

function overBudget(
  timeline: Timeline,
  routes: readonly [RouteSpending, ...RouteSpending[]],
  thresholds: Thresholds,
): Draft[] {
  const budget = thresholds.free_daily_budget_usd;
  if (budget === 0 || timeline.step > DAY) return [];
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
      ...timing(timeline, last_ts, { first: passed, last: day.last }, next < 0 ? null : next),
      variant: "budget",
      where,
      outcomes: [],
      severity: "critical",
      title: `Free turns on ${where.service} cost ${dollars(spent)} on ${iso(timeline.starts[day.first] ?? 0).slice(0, 10)} (UTC), past the daily budget of ${dollars(budget)}.`,
      advice: `Limit free turns, or raise the budget in Settings. The largest part is ${nameOf(dearest.where)}, at ${dollars(sum(dearest.free_usd, day.first, day.last))}.`,
      evidence: seriesEvidence(timeline, "Free spend", "dollars", {
        part: spend,
        spells: [{ first: passed, last: day.last }],
      }),
      impact: { cost_usd: spent - budget, cost_is: "extra" },
    },
  ];
}

/** Free turns cost more than they did, or than they may. */
export async function freeCostRise(survey: Survey): Promise<Draft[]> {
  const { timeline, routes } = await survey.read(outlays);
  const factor = survey.thresholds.free_cost_rise;
  return [
    ...routes.flatMap((route) => dearerTurns(timeline, route, factor) ?? higherSpend(timeline, route, factor) ?? []),
    ...groupsOf(routes, ({ where }) => where.service).flatMap((service) =>
      overBudget(timeline, service, survey.thresholds),
    ),
  ];
}
