import type { View } from "@/components/view/view";
import type { Bill } from "@/lib/statement/compare";
import type { Statement } from "@/lib/statement/statement";
import { count, listed } from "@/lib/text/figures";
import { isFloor } from "@/lib/text/spend";
import { dayAndMonth, monthName } from "@/lib/text/times";
import { iso, type Span } from "@/lib/time/units";

const MOST_DAYS_NAMED = 5;

/** What every part of the page is drawn from. */
export interface Shown {
  view: View;
  statement: Statement;
  /** The month before. */
  before: Span;
}

/** The parameters that lead to a span's turns. */
export const rangeOf = ({ from, to }: Span): { from: string; to: string } => ({ from: iso(from), to: iso(to) });

/** "November" */
export const shortMonth = (span: Span, tz: string): string => monthName(span.from, tz).split(" ")[0] ?? "";

/** "2 Nov and 3 Nov", or "12 days" where a list would be too long to read. */
export function nameDays(days: readonly string[]): string {
  const unique = [...new Set(days)].sort();
  if (unique.length > MOST_DAYS_NAMED) return `${count(unique.length)} days`;
  return listed(unique.map((day) => dayAndMonth(day, "UTC")));
}

export const listPartedDays = (bill: Bill): string[] => bill.days.filter(({ parts }) => parts).map(({ day }) => day);

/** Turns that have no price may well explain more. */
export function hedge(bills: readonly Bill[]): string {
  const isShort = ({ logged, explained_share }: Bill): boolean =>
    explained_share !== 1 && (logged.cost_usd === null || isFloor(logged));
  return bills.some(isShort) ? "at least " : "";
}
