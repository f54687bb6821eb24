import { FAULT_TURNS } from "@/lib/compare/wording";
import type { Difference } from "@/lib/queries/explain/rank";
import type { Proportion } from "@/lib/statistics/proportions";
import { count, counted, percent } from "@/lib/text/figures";
import { duration, fullTime } from "@/lib/text/times";
import { iso, type Span } from "@/lib/time/units";
import type { Figures } from "../figures";
import { parametersOf } from "../input";

export type Narrowing = Readonly<Record<string, string | readonly string[] | null>>;

export const BROKEN: Narrowing = FAULT_TURNS.broken;

/** A page with the incident's filters, over `span`. In `narrowing`, null selects turns without a value. */
export function linkTo(path: string, { incident }: Figures, span: Span, narrowing: Narrowing = {}): string {
  const query = parametersOf({ ...incident, from: iso(span.from), to: iso(span.to) });
  for (const [name, values] of Object.entries(narrowing)) {
    query.delete(name);
    for (const value of [values ?? ""].flat()) query.append(name, value);
  }
  return `${path}?${query.toString().replaceAll("%3A", ":")}`;
}

/** "2026-03-01 14:05:09 to 15:30:00" */
export function spanText({ from, to }: Span, tz: string): string {
  const [start, end] = [fullTime(from, tz), fullTime(to, tz)];
  return `${start} to ${end.slice(start.slice(0, 10) === end.slice(0, 10) ? 11 : 0)}`;
}

export function rateText({ part, whole }: Proportion): string {
  return percent(whole === 0 ? null : part / whole);
}

/** "150 of 1,200" */
export function outOf({ part, whole }: Proportion): string {
  return `${count(part)} of ${count(whole)}`;
}

export function usersText({ users, turns_without_user }: { users: number; turns_without_user: number }): string {
  return `${turns_without_user > 0 ? "at least " : ""}${counted(users, "user")}`;
}

/** How things stood for as long again before `span`, or "" if nothing was logged then. */
export function baselineText(baseline: Proportion, noun: string, verb: string, span: Span): string {
  if (baseline.whole === 0) return "";
  const length = duration(span.to - span.from).replace(/^1 /, "");
  return `For comparison, ${outOf(baseline)} ${noun} (${rateText(baseline)}) ${verb} in the ${length} before.`;
}

/** "tag.lang = zh" */
export function traitText({ field, value }: Difference): string {
  return value === null ? `no ${field}` : `${field} = ${value}`;
}

export function placeText(...names: (string | null | undefined)[]): string {
  return names.filter(Boolean).join(" / ");
}
