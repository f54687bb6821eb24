import type { RouteSamples } from "@/lib/queries/compare/samples";
import { type Gap, mapPair, type Pair, sumOf, unzip } from "@/lib/statistics/gap";
import { FEWEST_TURNS, type Proportion } from "@/lib/statistics/proportions";
import {
  FAULT_NAMES,
  FAULT_RULE,
  type FaultName,
  isFault,
  MEASURE_NAMES,
  MEASURES,
  type MeasureName,
  type Rule,
} from "./measures";
import type { ComparedMeasure, ComparedRoute, Comparison, Figure, Judgement, Place, Verdict } from "./types";

/**
 * Equal releases may fail once in a hundred, over all measures together. Shared out evenly, that would miss a doubled
 * fault far too often, so most of it goes to the commonest fault. These are one-sided bars, in standard deviations.
 */
const BARS = {
  /** 1 in 125, for a change in the commonest fault that is `LARGE`. */
  largeChange: 2.41,
  /** 1 in 400. */
  commonestFault: 2.8,
  /** 1 in 4,000. */
  otherFault: 3.5,
  /** 1 in 10,000. */
  rest: 3.72,
};

/** Both a share of the turns, and a number of them on the smaller side. */
const LARGE = { share: 0.012, turns: 20 };

/** With 1 turn in 20 unpriced, a cost may be off by as much as matters. */
const MOST_LACKING = 0.05;

/** "same" allows a rate this much doubt, or it would take tens of thousands of turns to say so of a rare fault. */
const DOUBT_IN_A_RATE = 0.01;

function isLacking({ method, lacking }: Rule, parts: readonly unknown[]): boolean {
  return lacking !== undefined && sumOf(parts, lacking) > MOST_LACKING * sumOf(parts, method.size);
}

function decide({ harm, unit, margin }: Rule, gap: Gap, bar: number, lacks: Pair<boolean>): Verdict {
  const { value, low, high } = gap.change;
  const least = margin(Math.min(gap.a, gap.b));
  if (Math.abs(value) >= least) {
    // A side whose cost is partly unknown may be dearer than it looks, but no cheaper.
    if (gap.z * Math.sign(value) < bar || (value > 0 ? lacks.a : lacks.b)) return "unclear";
    return value * harm > 0 ? "worse" : "better";
  }
  const doubt = Math.max(2 * least, unit === "share" ? DOUBT_IN_A_RATE : 0);
  return Math.max(-low, high) <= doubt && !lacks.a && !lacks.b ? "same" : "unclear";
}

function describeSide({ method, count, lacking }: Rule, parts: readonly unknown[]): Figure {
  const known = parts.filter((part) => method.size(part) > 0);
  const { value = null, low = null, high = null } = known.length > 0 ? method.estimate(known) : {};
  return {
    ...{ value, low, high },
    turns: sumOf(known, method.size),
    count: count ? sumOf(parts, count) : null,
    partial: lacking !== undefined && sumOf(parts, lacking) > 0,
  };
}

/** `routes` has one pair of parts for each route. */
function judge(
  rule: Rule,
  routes: readonly Pair<unknown>[],
  barFor: (change: number, turns: number) => number,
): Judgement {
  const { method, unit } = rule;
  const sides = unzip(routes);
  const figures = { unit, ...mapPair(sides, (parts) => describeSide(rule, parts)) };
  const shared = routes.filter(({ a, b }) => method.size(a) > 0 && method.size(b) > 0);
  const turns = mapPair(unzip(shared), (parts) => sumOf(parts, method.size));
  const fewer = Math.min(turns.a, turns.b);
  if (fewer < FEWEST_TURNS) return { ...figures, verdict: "unclear", matched: null, change: null };
  const gap = method.gap(shared);
  const verdict = decide(
    rule,
    gap,
    barFor(Math.abs(gap.change.value), fewer),
    mapPair(sides, (parts) => isLacking(rule, parts)),
  );
  return { ...figures, verdict, matched: { a: gap.a, b: gap.b }, change: gap.change };
}

/** For a fault that is none of the measures. */
export function judgeRate(counts: Pair<Proportion>): Judgement {
  return judge(FAULT_RULE, [counts], () => BARS.otherFault);
}

/** Counted over both sides, so that which side has the faults plays no part in the choice. */
function findCommonestFault(routes: readonly RouteSamples[]): MeasureName | undefined {
  const countOf = (name: FaultName): number => sumOf(routes, ({ a, b }) => a[name].part + b[name].part);
  return FAULT_NAMES.toSorted((first, second) => countOf(second) - countOf(first))[0];
}

/** Judges `b` against `a` by every measure: over all routes at one mix, and on each route by itself. */
export function judgeSamples(routes: readonly RouteSamples[], placeOf: (key: string[]) => Place): Comparison {
  const shared = routes.filter(({ a, b }) => a.turns > 0 && b.turns > 0);
  const commonest = findCommonestFault(shared);
  const sizeable = shared.filter(({ a, b }) => Math.min(a.turns, b.turns) >= FEWEST_TURNS);
  // Each route is one more chance of a fluke, so together they get the chance that one measure gets.
  const routeBar = Math.sqrt(BARS.rest ** 2 + 2 * Math.log(Math.max(1, sizeable.length)));
  const rows = routes.map((route) => {
    const row: ComparedRoute = {
      ...placeOf(route.key),
      turns: mapPair(route, ({ turns }) => turns),
      worse: [],
      better: [],
    };
    return { route, row };
  });

  const measures = MEASURE_NAMES.map((name): ComparedMeasure => {
    const measure = MEASURES[name];
    const partsOn = (route: RouteSamples): Pair<unknown> => mapPair(route, measure.of);
    const overall = judge(measure, routes.map(partsOn), (change, turns) => {
      if (name !== commonest) return isFault(name) ? BARS.otherFault : BARS.rest;
      return change >= LARGE.share && change * turns >= LARGE.turns ? BARS.largeChange : BARS.commonestFault;
    });
    const worse_on: ComparedMeasure["worse_on"] = [];
    for (const { route, row } of rows.filter(({ route }) => sizeable.includes(route))) {
      const { matched, verdict } = shared.length === 1 ? overall : judge(measure, [partsOn(route)], () => routeBar);
      if (verdict === "worse" || verdict === "better") row[verdict].push(name);
      if (matched && verdict === "worse" && shared.length > 1) worse_on.push({ ...placeOf(route.key), ...matched });
    }
    return { name, ...overall, verdict: worse_on.length > 0 ? "worse" : overall.verdict, worse_on };
  });
  const judged = unzip(routes.filter(({ a, b }) => a.broken.whole > 0 && b.broken.whole > 0));
  return {
    matched_turns: mapPair(judged, (samples) => sumOf(samples, ({ broken }) => broken.whole)),
    measures,
    routes: rows.map(({ row }) => row).sort((first, second) => second.worse.length - first.worse.length),
  };
}
