import { DAY, floorTo, HOUR, MINUTE, type Span } from "@/lib/time/units";

/** The lengths of the spans that are rolled up, finest first. Each divides the next. */
export const TIERS = [MINUTE, 15 * MINUTE, HOUR, DAY] as const;

/** Fingerprints are sums modulo this, which keeps them exact in a JavaScript number. */
export const FINGERPRINT_MODULUS = 2 ** 48;

/** A span that holds rows. Its fingerprint changes whenever they do. */
export interface SpanNode extends Span {
  rows: number;
  fingerprint: number;
  children: SpanNode[];
}

/** Gathers minutes, in time order, into quarter hours, hours and days. */
export function daysOf(minutes: SpanNode[]): SpanNode[] {
  return TIERS.slice(1).reduce(gather, minutes);
}

function gather(children: SpanNode[], length: number): SpanNode[] {
  const parents: SpanNode[] = [];
  for (const child of children) {
    const from = floorTo(child.from, length);
    let parent = parents.at(-1);
    if (parent?.from !== from) {
      parent = { from, to: from + length, rows: 0, fingerprint: 0, children: [] };
      parents.push(parent);
    }
    parent.rows += child.rows;
    parent.fingerprint = (parent.fingerprint + child.fingerprint) % FINGERPRINT_MODULUS;
    parent.children.push(child);
  }
  return parents;
}

export function overlaps(a: Span, b: Span): boolean {
  return a.from < b.to && b.from < a.to;
}

/** The nodes of one tier that overlap a span, in time order. */
export function nodesOf(nodes: readonly SpanNode[], length: number, span: Span): SpanNode[] {
  return nodes
    .filter((node) => overlaps(node, span))
    .flatMap((node) => (node.to - node.from === length ? [node] : nodesOf(node.children, length, span)));
}

/** The latest start that leaves about `rows` stored rows before the end of the span. */
export function startHolding(nodes: readonly SpanNode[], span: Span, rows: number): number {
  let wanted = rows;
  function walkBack(siblings: readonly SpanNode[]): number | undefined {
    for (const node of siblings.filter((sibling) => overlaps(sibling, span)).reverse()) {
      if (node.children.length > 0 && (node.rows >= wanted || node.to > span.to)) {
        const start = walkBack(node.children);
        if (start !== undefined) return start;
      } else if (node.to <= span.to) {
        wanted -= node.rows;
        if (wanted <= 0) return node.from;
      }
    }
    return undefined;
  }
  return Math.max(walkBack(nodes) ?? 0, span.from);
}
