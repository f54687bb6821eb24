import type { Span } from "@/lib/time/units";

/** The same time as spans in order that do not touch. */
export function union(spans: readonly Span[]): Span[] {
  const joined: Span[] = [];
  for (const { from, to } of spans.toSorted((a, b) => a.from - b.from)) {
    const last = joined.at(-1);
    if (last && from <= last.to) last.to = Math.max(last.to, to);
    else joined.push({ from, to });
  }
  return joined;
}

/** From the earliest start to the latest end. */
export function hull(spans: readonly Span[]): Span {
  return spans.reduce((a, b) => ({ from: Math.min(a.from, b.from), to: Math.max(a.to, b.to) }));
}

/** The time that is in both. It is empty, with `to` not after `from`, if they do not meet. */
export function intersection(a: Span, b: Span): Span {
  return { from: Math.max(a.from, b.from), to: Math.min(a.to, b.to) };
}

/** What is left of a span when the others are taken out. */
export function without(span: Span, others: readonly Span[]): Span[] {
  const left: Span[] = [];
  let { from } = span;
  for (const gap of others.length > 1 ? union(others) : others) {
    const to = Math.min(span.to, gap.from);
    if (from < to) left.push({ from, to });
    from = Math.max(from, gap.to);
  }
  if (from < span.to) left.push({ from, to: span.to });
  return left;
}
