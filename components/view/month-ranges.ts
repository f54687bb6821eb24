import { monthAround, monthOf } from "@/lib/time/months";

export interface MonthRange {
  label: string;
  /** Dates with no zone, so that the range is still that month after the zone is changed. */
  range: { from: string; to: string | null; interval: null };
  isChosen: boolean;
}

/** This month and last month, as changes to a page's address. */
export function monthRanges(query: Pick<URLSearchParams, "get">, now: number, tz: string): MonthRange[] {
  const firstDay = (shift: number): string => `${monthOf(monthAround(now, tz, shift).from, tz)}-01`;
  return [
    { label: "This month", from: firstDay(0), to: null },
    { label: "Last month", from: firstDay(-1), to: firstDay(0) },
  ].map(({ label, from, to }) => ({
    label,
    range: { from, to, interval: null },
    isChosen: query.get("from") === from && query.get("to") === to,
  }));
}
