import type { Span } from "@/lib/time/units";
import type { Snapshot } from "../snapshot";
import { overlaps, type SpanNode } from "../span-tree";
import { hasPieceFor, type Rollup } from "./rollup";

/** Past this many scraps, one scan of the whole range is quicker than listing them. */
const MOST_RAW_SPANS = 500;

export interface Plan {
  pieces: [span: number, at: number, build: number][];
  raw: Span[];
}

/** Covers the spans with the longest up-to-date pieces that no cut runs through, and with raw rows elsewhere. */
export function planRead(snapshot: Snapshot, rollup: Rollup, spans: readonly Span[], cuts: readonly number[]): Plan {
  const plan: Plan = { pieces: [], raw: [] };
  const sortedCuts = Float64Array.from(cuts).sort();
  let nextCut = 0;
  let openRaw: Span | undefined;

  // Nodes are visited in time order, so the cuts need only be walked once.
  function isCut(node: SpanNode): boolean {
    while ((sortedCuts[nextCut] ?? Number.POSITIVE_INFINITY) <= node.from) nextCut++;
    return (sortedCuts[nextCut] ?? Number.POSITIVE_INFINITY) < node.to;
  }

  function visit(node: SpanNode, span: Span): void {
    if (!overlaps(node, span)) return;
    const whole = span.from <= node.from && node.to <= span.to && !isCut(node);
    const build = whole && hasPieceFor(rollup, node) ? snapshot.buildOf(rollup, node) : undefined;
    if (build !== undefined) {
      plan.pieces.push([node.to - node.from, node.from, build]);
      openRaw = undefined;
    } else if (node.children.length > 0) {
      for (const child of node.children) visit(child, span);
    } else if (openRaw) {
      openRaw.to = Math.min(node.to, span.to);
    } else {
      openRaw = { from: Math.max(node.from, span.from), to: Math.min(node.to, span.to) };
      plan.raw.push(openRaw);
    }
  }

  for (const span of spans) {
    openRaw = undefined;
    for (const day of snapshot.days) visit(day, span);
  }
  return plan.raw.length > MOST_RAW_SPANS ? { pieces: [], raw: [...spans] } : plan;
}
