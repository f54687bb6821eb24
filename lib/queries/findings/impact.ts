import type { Filters } from "@/lib/records/dimensions";
import { overlaps, type SpanNode } from "@/lib/store/span-tree";
import { sql } from "@/lib/store/sql";
import { NO_END, type Span } from "@/lib/time/units";
import type { Dataset } from "../dataset";
import { DOLLARS, IS_PARTIAL, IS_UNPRICED } from "../priced";
import { intersection, union } from "./spans";
import { dropContained, FAULT_ROWS, RAW_ROWS, rowsInGroups, type Source, TOTAL_ROWS, type TurnSet } from "./turn-sets";

export interface TurnCount {
  turns: number;
  users: number;
  dollars: number;
  unpriced: number;
  /** Turns whose cost is a lower bound. */
  partial: number;
  /** That of most of them, or "". */
  provider: string;
  /** Only the latest of its turns were read one by one. */
  onlyLatest?: boolean;
}

export const NO_TURNS: TurnCount = { turns: 0, users: 0, dollars: 0, unpriced: 0, partial: 0, provider: "" };

/** Sets whose turns are counted together, each turn and user once. */
export type Group = readonly TurnSet[];

/** One pass counts all the groups. */
async function countIn(
  data: Dataset,
  source: Source,
  filters: Filters,
  groups: readonly Group[],
): Promise<TurnCount[]> {
  const sets = groups.flat();
  if (sets.length === 0) return groups.map(() => NO_TURNS);
  const answer = await data.engine.query<TurnCount & { set_group: number }>(sql`
    SELECT set_group, sum(turns) AS turns, uniqExactIf(user_hash, user_hash != 0) AS users,
      sum(${DOLLARS}) AS dollars, sumIf(turns, ${IS_UNPRICED}) AS unpriced, sumIf(turns, ${IS_PARTIAL}) AS partial,
      topKWeighted(1, 10)(toString(provider), turns)[1] AS provider
    FROM ${rowsInGroups(data, groups, source.rows(data, sets, filters))} GROUP BY set_group`);
  const found = new Map(answer.data.map(({ set_group, ...count }) => [set_group, count]));
  return groups.map((_, index) => found.get(index) ?? NO_TURNS);
}

/** From when on a group's time holds about `most` stored rows, or 0 if all of it holds fewer. */
export function earliestAffordable(days: readonly SpanNode[], group: Group, most: number): number {
  let rows = 0;
  function walkBack(nodes: readonly SpanNode[], span: Span): number {
    for (const node of nodes.filter((each) => overlaps(each, span)).reverse()) {
      if (rows >= most) return node.to;
      const fits = span.from <= node.from && node.to <= span.to && rows + node.rows < most;
      if (fits || node.children.length === 0) rows += node.rows;
      const since = fits ? 0 : walkBack(node.children, span);
      if (since) return since;
    }
    return 0;
  }
  return union(group.map(({ span }) => span)).reduceRight((since, span) => since || walkBack(days, span), 0);
}

function within(group: Group, span: Span): Group {
  return group
    .map((set) => ({ ...set, span: intersection(set.span, span) }))
    .filter((set) => set.span.from < set.span.to && set.places.length > 0);
}

/** Users cannot be added up, so the larger number stands. */
function addCounts(older: TurnCount, latest: TurnCount): TurnCount {
  return {
    turns: older.turns + latest.turns,
    users: Math.max(older.users, latest.users),
    dollars: older.dollars + latest.dollars,
    unpriced: older.unpriced + latest.unpriced,
    partial: older.partial + latest.partial,
    provider: (older.turns > latest.turns ? older : latest).provider,
  };
}

/**
 * Counts each group among the turns that pass `filters`. A group of faults is always counted in full. Any other is read
 * raw, since no rollup keeps users, but only in its latest `mostRawRows`: before those, rollups tell what they can.
 */
export async function countGroups(
  data: Dataset,
  filters: Filters,
  groups: readonly Group[],
  mostRawRows: number,
): Promise<TurnCount[]> {
  const plans = groups.map(dropContained).map((group) => {
    const isFaults = group.every(FAULT_ROWS.answers);
    const since = isFaults ? NO_END : earliestAffordable(data.days, group, mostRawRows);
    const [older, latest] = [within(group, { from: 0, to: since }), within(group, { from: since, to: NO_END })];
    return { older, latest, onlyLatest: !isFaults && older.length > 0 };
  });
  const countOlder = (source: Source): Promise<TurnCount[]> =>
    countIn(
      data,
      source,
      filters,
      plans.map(({ older }) => older.filter(source.answers)),
    );
  const [faults, totals, latest] = await Promise.all([
    countOlder(FAULT_ROWS),
    countOlder(TOTAL_ROWS),
    countIn(
      data,
      RAW_ROWS,
      filters,
      plans.map((plan) => plan.latest),
    ),
  ]);
  return plans.map(({ onlyLatest }, index) => {
    const [inFaults = NO_TURNS, inTotals = NO_TURNS] = [faults[index], totals[index]];
    return {
      ...addCounts(inFaults.turns > inTotals.turns ? inFaults : inTotals, latest[index] ?? NO_TURNS),
      onlyLatest,
    };
  });
}
