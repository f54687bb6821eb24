import type { Period } from "@/lib/settings/budgets";
import { monthAround } from "@/lib/time/months";
import { DAY, floorTo, type Span } from "@/lib/time/units";

/** The UTC day or month that holds `time`. */
export function periodAround(period: Period, time: number): Span {
  if (period === "month") return monthAround(time, "UTC");
  const from = floorTo(time, DAY);
  return { from, to: from + DAY };
}

/** Those that overlap a span, oldest first. */
export function listPeriods(period: Period, { from, to }: Span): Span[] {
  const periods: Span[] = [];
  for (let next = periodAround(period, from); next.from < to; next = periodAround(period, next.to)) periods.push(next);
  return periods;
}
