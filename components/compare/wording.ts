import type { NamedComparison, Side } from "@/lib/compare/types";
import { mapPair, type Pair } from "@/lib/statistics/gap";
import { shortTime } from "@/lib/text/times";

/** A short name for each side. */
export function nameSides(comparison: NamedComparison): Pair<string> {
  if (comparison.by !== "period") return mapPair(comparison, ({ value }) => value ?? "(none)");
  return comparison.a.from <= comparison.b.from ? { a: "Before", b: "After" } : { a: "Later", b: "Earlier" };
}

function periodText({ from, to }: Side, tz: string, now: number): string {
  const start = shortTime(from, tz);
  return to === null || Date.parse(to) > now
    ? `the time since ${start}`
    : `the time from ${start} to ${shortTime(to, tz)}`;
}

/** Each side in a sentence: "chat version 2" and "version 1". */
export function describeSides(comparison: NamedComparison, tz: string, now: number): Pair<string> {
  const { by } = comparison;
  const [service, another] = by === "service" ? [] : (comparison.b.filters.service ?? []);
  const sides = mapPair(comparison, (side) => {
    if (by === "period") return periodText(side, tz, now);
    return side.value === null ? `traffic with no ${by}` : `${by} ${side.value}`;
  });
  if (by === "period" && comparison.a.to === comparison.b.from) sides.a = "the time before";
  return service && another === undefined ? { ...sides, b: `${sides.b} on ${service}` } : sides;
}
