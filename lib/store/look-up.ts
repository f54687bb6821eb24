import type { StoredRecord } from "@/lib/records/types";
import type { Span } from "@/lib/time/units";
import { anyOf, during, type Sql, sql } from "./sql";

// Conditions that keep a search for a record's earlier copies narrow.

export function ofSameService(records: readonly StoredRecord[]): Sql {
  return sql`service IN ${[...new Set(records.map((record) => record.service))]}`;
}

/** Spans that overlap are joined and the rest stay apart, so one stray old record does not widen the whole search. */
export function within(spans: readonly Span[]): Sql {
  const apart: Span[] = [];
  for (const { from, to } of spans.toSorted((a, b) => a.from - b.from)) {
    const last = apart.at(-1);
    if (last && from <= last.to) last.to = Math.max(last.to, to);
    else apart.push({ from, to });
  }
  return anyOf(apart.map(during));
}
