import { overlaps, type SpanNode } from "@/lib/store/span-tree";
import type { Span } from "@/lib/time/units";

/** Someone is waiting for a read, so it goes through no more raw rows than this for one count. */
export const MOST_RAW_ROWS = 200_000;

/** A range's edge has the raw rows of one chunk read. */
const ROWS_IN_RAW_CHUNK = MOST_RAW_ROWS / 4;

/** The spans of time in which turns are read and kept, in order. */
export interface Chunks {
  /** For raw rows. */
  small: readonly SpanNode[];
  /** Totals are kept for each of these, which holds whole small chunks. */
  steps: readonly SpanNode[];
  /** For rollups: days, but finer at the end, where each new turn has its chunk read again. */
  large: readonly SpanNode[];
}

function split(nodes: readonly SpanNode[], most: number, onlyLast = false): SpanNode[] {
  return nodes.flatMap((node) => {
    const stays = node.rows <= most || node.children.length === 0 || (onlyLast && node !== nodes.at(-1));
    return stays ? node : split(node.children, most, onlyLast);
  });
}

export function cutIntoChunks(days: readonly SpanNode[], mostRawRows: number): Chunks {
  return {
    small: split(days, Math.min(mostRawRows, ROWS_IN_RAW_CHUNK)),
    steps: split(days, mostRawRows),
    large: split(days, mostRawRows, true),
  };
}

/** Those of the chunks that overlap any of the spans, which are in order and apart. */
export function chunksIn(chunks: readonly SpanNode[], spans: readonly Span[]): SpanNode[] {
  const found: SpanNode[] = [];
  let next = 0;
  for (const span of spans) {
    for (let high = chunks.length; next < high;) {
      const middle = (next + high) >> 1;
      if ((chunks[middle]?.to ?? 0) <= span.from) next = middle + 1;
      else high = middle;
    }
    for (let chunk = chunks[next]; chunk && overlaps(chunk, span); chunk = chunks[++next]) found.push(chunk);
  }
  return found;
}
