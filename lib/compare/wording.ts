import { BROKEN_OUTCOMES } from "@/lib/records/outcome";
import type { Pair } from "@/lib/statistics/gap";
import { count, counted, dollars, listed, percent, signed, UNKNOWN } from "@/lib/text/figures";
import { floorText } from "@/lib/text/spend";
import { duration } from "@/lib/text/times";
import { MEASURES, type MeasureName, type Unit } from "./measures";
import type { ComparedMeasure, Figure, Judgement, Place } from "./types";

/** What selects each fault's turns on the Turns page. */
export const FAULT_TURNS = {
  broken: { outcome: BROKEN_OUTCOMES, only: "judged" },
  errors: { outcome: "error", only: "calls" },
  refusals: { outcome: "filtered", only: "judged" },
} as const;

type Narrowing = Readonly<Record<string, string | readonly string[]>>;

/** The page that shows what is behind a figure, and what narrows it. */
export function findEvidence(name: MeasureName): [path: string, narrowing: Narrowing] {
  switch (name) {
    case "broken":
    case "errors":
    case "refusals":
      return ["/turns", FAULT_TURNS[name]];
    case "cost_per_turn":
    case "cost_per_free_turn":
    case "cache_share":
      return ["/cost", {}];
    case "window":
      return ["/windows", {}];
    default:
      return ["/turns", { only: "calls" }];
  }
}

const WRITERS: Record<Unit, (amount: number) => string> = {
  share: percent,
  milliseconds: duration,
  dollars,
  tokens: count,
};

export const amountText = (unit: Unit, amount: number): string => WRITERS[unit](amount);

/** "2.5%", "1.2 s" or "at least $0.004" */
export function figureText(unit: Unit, { value, partial }: Figure): string {
  if (value === null) return UNKNOWN;
  return unit === "dollars" ? floorText(value, partial) : amountText(unit, value);
}

/** "50 of 2,000; 1.9% to 3.3%" */
export function figureDetail(unit: Unit, { low, high, turns, count: faults }: Figure): string {
  if (low === null || high === null) return "not logged";
  const [least, most] = [amountText(unit, low), amountText(unit, high)];
  if (faults !== null) return `${count(faults)} of ${count(turns)}; ${least} to ${most}`;
  return least === most ? counted(turns, "turn") : `${least} to ${most}`;
}

/** "+3.2 points" or "−1.5 s", and its interval. Undefined with too few turns. */
export function describeChange({ unit, change }: Judgement): { text: string; detail: string } | undefined {
  if (!change) return undefined;
  const write = (amount: number): string => signed(amount, (size) => amountText(unit, size).replace("%", ""));
  const points = unit === "share" ? " points" : "";
  const range = change.low === change.high ? "" : `${write(change.low)} to ${write(change.high)}`;
  if (change.value === 0) return { text: "none", detail: range && range + points };
  return { text: write(change.value) + points, detail: range };
}

/** It stands for the many small routes that are taken as one. */
export const isRest = ({ service, route }: Place): boolean => service === undefined && route === undefined;

/** "video / rewrite" */
export function routeText(place: Place): string {
  if (isRest(place)) return "all other routes";
  return [place.service, place.route].filter(Boolean).join(" / ") || "no route";
}

const MOST_NAMED = 3;

/** "from 1 s to 14 s on chat / reply". Routes that are worse by themselves say more than their average does. */
export function moveText({ unit, matched, worse_on }: ComparedMeasure): string {
  const fromTo = ({ a, b }: Pair<number>): string => `from ${amountText(unit, a)} to ${amountText(unit, b)}`;
  if (worse_on.length === 0) return matched ? fromTo(matched) : "";
  const moves = worse_on.slice(0, MOST_NAMED).map((route) => `${fromTo(route)} on ${routeText(route)}`);
  const more = worse_on.length - MOST_NAMED;
  return listed(more > 0 ? [...moves, `on ${counted(more, "more route")}`] : moves);
}

/** "errors, duration and cost" */
export function topicsText(names: readonly MeasureName[]): string {
  return listed([...new Set(names.map((name) => MEASURES[name].topic))]);
}

/** Some turn on either side gives it. */
export const isKnown = ({ a, b }: Pair<Figure>): boolean => a.value !== null || b.value !== null;
