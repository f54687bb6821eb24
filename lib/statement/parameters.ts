import { badParameter } from "@/lib/failure";
import { expectation, readParameters, single } from "@/lib/queries/parameters";
import type { Filters } from "@/lib/records/dimensions";
import { monthOf, monthSpan } from "@/lib/time/months";
import type { Span } from "@/lib/time/units";

/** The shared parameters that a statement has no use for. */
export const NOT_FOR_STATEMENTS = ["from", "to", "group_by", "interval", "limit"] as const;

export interface StatementParameters {
  /** 2026-11 */
  month: string;
  tz: string;
  filters: Filters;
}

export function readMonth(month: string, tz: string): Span {
  const span = monthSpan(month, tz);
  if (!span) throw expectation("month", "a month such as 2026-11", month);
  return span;
}

export function readStatementParameters(query: URLSearchParams, alsoKnown: readonly string[]): StatementParameters {
  const unwanted = NOT_FOR_STATEMENTS.find((name) => query.has(name));
  if (unwanted) throw badParameter(unwanted, "a statement is of one whole month, by provider and model; use month");
  const { now, tz, selection } = readParameters(query, ["month", ...alsoKnown]);
  return { month: single(query, "month") ?? monthOf(now, tz), tz, filters: selection.filters };
}
