import { hash } from "node:crypto";
import { LRUCache } from "lru-cache";
import type { Filters } from "@/lib/records/dimensions";
import { TOTALS } from "@/lib/store/rollups/definitions";
import { merged } from "@/lib/store/rollups/rollup";
import { rowsOf } from "@/lib/store/rollups/rows";
import { PLACE_HASH } from "@/lib/store/rollups/symptoms";
import { nodesOf, type SpanNode } from "@/lib/store/span-tree";
import { aliased, columns, sql } from "@/lib/store/sql";
import type { Span } from "@/lib/time/units";
import type { Dataset } from "./dataset";
import { PLACE_FIELDS, type Place } from "./findings/series";
import { hull, union } from "./findings/spans";
import { SPEND } from "./findings/spending";
import { DOLLARS, dayOf, IS_PARTIAL, IS_UNPRICED, PRICED_BY, PRICED_SUMS, priced } from "./priced";

const FIGURES = {
  turns: sql`sum(turns)`,
  dollars: sql`sum(${DOLLARS})`,
  unpriced: sql`sumIf(turns, ${IS_UNPRICED})`,
  partial: sql`sumIf(turns, ${IS_PARTIAL})`,
  answered: SPEND.answered,
  answered_unpriced: SPEND.unpriced,
  last_ts: sql`max(last_ts)`,
};

const SPLITS = { nothing: [], service: ["service"], place: PLACE_FIELDS } as const;

/** What was spent in the minute, hour or day that begins at `start`. */
export type SpendCell = Record<keyof typeof FIGURES | "start", number> & { service?: string };
export type PlaceCell = SpendCell & Place & { key: number };

interface Question {
  filters: Filters;
  /** A minute, an hour or a day. The spans are widened to whole ones. */
  step: number;
  spans: readonly Span[];
  by: keyof typeof SPLITS;
}

const MOST_CELLS_KEPT = 200_000;
const kept = new LRUCache<string, { fingerprint: number; cells: SpendCell[] }>({
  maxSize: MOST_CELLS_KEPT,
  sizeCalculation: ({ cells }) => 1 + cells.length,
});

async function queryCells(data: Dataset, { filters, step, spans, by }: Question, cuts: number[]): Promise<SpendCell[]> {
  const keys = [...SPLITS[by], "outcome", ...PRICED_BY];
  const sums = ["last_ts", ...PRICED_SUMS];
  const alikeKeys = columns([...new Set(keys)]);
  const rows = rowsOf(data, TOTALS, { spans, filters }, [...keys, ...sums], { buckets: cuts });
  const alike = sql`(
    SELECT ${alikeKeys}, intDiv(at, ${step}) * ${step} AS start, ${dayOf(sql`at`)} AS day, ${aliased(merged(TOTALS, sums))}
    FROM ${rows} GROUP BY ${alikeKeys}, start, day)`;
  const groups = columns([...SPLITS[by], "start"]);
  const answer = await data.engine.query<SpendCell>(sql`
    SELECT ${groups}, ${aliased(by === "place" ? { ...FIGURES, key: PLACE_HASH } : FIGURES)}
    FROM ${priced(data, hull(spans), alike)} GROUP BY ${groups} ORDER BY ${groups}`);
  return answer.data;
}

/** One span for each run of wanted nodes, whatever empty time lies between them. */
function coverRuns(nodes: readonly SpanNode[], isWanted: (node: SpanNode) => boolean): Span[] {
  return union(
    nodes.flatMap((node, index) => {
      const next = nodes[index + 1];
      return isWanted(node) ? { from: node.from, to: next && isWanted(next) ? next.from : node.to } : [];
    }),
  );
}

/**
 * Oldest first. A budget is judged on six weeks of turns every few seconds, and one for a user or a tag has no rollup.
 * So each cell is kept under the fingerprint of its records, and only those that changed are read again.
 */
export async function readSpendCells(data: Dataset, question: Question & { by: "place" }): Promise<PlaceCell[]>;
export async function readSpendCells(data: Dataset, question: Question): Promise<SpendCell[]>;
export async function readSpendCells(data: Dataset, question: Question): Promise<SpendCell[]> {
  const { filters, step, spans, by } = question;
  const asked = hash("sha256", JSON.stringify([filters, step, by, data.prices]), "base64url").slice(0, 22);
  const recall = ({ from, fingerprint }: SpanNode): SpendCell[] | undefined => {
    const known = kept.get(`${asked} ${from}`);
    return known?.fingerprint === fingerprint ? known.cells : undefined;
  };

  const bySpan = union(spans).map((span) => nodesOf(data.days, step, span));
  const cells = new Map(bySpan.flat().map((node) => [node, recall(node)]));
  const isMissing = (node: SpanNode): boolean => cells.get(node) === undefined;
  const missing = [...cells.keys()].filter(isMissing);
  if (missing.length > 0) {
    const unread = union(bySpan.flatMap((nodes) => coverRuns(nodes, isMissing)));
    const cuts = missing.map(({ from }) => from);
    const byStart = Map.groupBy(await queryCells(data, { ...question, spans: unread }, cuts), ({ start }) => start);
    for (const node of missing) {
      const own = byStart.get(node.from) ?? [];
      cells.set(node, own);
      kept.set(`${asked} ${node.from}`, { fingerprint: node.fingerprint, cells: own });
    }
  }
  return [...cells.values()].flatMap((own) => own ?? []);
}
