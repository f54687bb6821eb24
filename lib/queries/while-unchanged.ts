import { LRUCache } from "lru-cache";
import type { Snapshot } from "@/lib/store/snapshot";
import { nodesOf } from "@/lib/store/span-tree";
import { HOUR, type Span } from "@/lib/time/units";

const MOST_ROWS_KEPT = 100_000;

const answers = new LRUCache<string, readonly unknown[]>({
  maxSize: MOST_ROWS_KEPT,
  sizeCalculation: (rows, key) => 1 + rows.length + (key.length >> 7),
});

/** Repeats an earlier answer to a question that rests only on the turns in `span`, while their fingerprints hold. */
export async function whileUnchanged<Row>(
  { days }: Snapshot,
  span: Span,
  question: unknown,
  read: () => Promise<readonly Row[]>,
): Promise<readonly Row[]> {
  const key = JSON.stringify([span, question, nodesOf(days, HOUR, span).map((hour) => hour.fingerprint)]);
  const rows = (answers.get(key) as readonly Row[] | undefined) ?? (await read());
  answers.set(key, rows);
  return rows;
}
