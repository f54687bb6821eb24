import { hash } from "node:crypto";
import { LRUCache } from "lru-cache";
import { LATENCY, latencyBin } from "@/lib/store/rollups/latency";
import { planRead } from "@/lib/store/rollups/plan";
import { groupColumns, keeps, rowsOf, type Scope } from "@/lib/store/rollups/rows";
import { isAmong, type Sql, sql } from "@/lib/store/sql";
import { DAY, type Span } from "@/lib/time/units";
import { bucketOf, groupArray, type Split } from "../breakdown";
import type { Dataset, Selection } from "../dataset";

type Counts = [bins: number[], turns: number[]];

/** The times of one group's calls, in a stretch that lies within one bucket. */
export interface Cell {
  /** Empty for the groups that are not listed, taken together. */
  key: string[];
  start: number;
  durations: Counts;
  ttfts: Counts;
}

/** The keys of the groups to keep apart. By default all are. */
export type Listed = readonly (readonly string[])[] | undefined;

/**
 * Merging a month's histograms takes the engine longer than all the rest of a read. A piece never changes, so what each
 * day's piece gave is kept under its build. Sizes are in bytes, roughly.
 */
const cellsByDay = new LRUCache<string, Cell[]>({
  maxSize: 24 * 2 ** 20,
  sizeCalculation: (cells) =>
    cells.reduce((size, { durations, ttfts }) => size + 500 + 16 * (durations[0].length + ttfts[0].length), 200),
});

function selectCells(data: Dataset, scope: Scope, split: Split, listed: Listed): Sql {
  const group = groupArray(split);
  const key = listed ? sql`if(${isAmong(groupColumns(split.groupBy), listed)}, ${group}, [])` : group;
  if (keeps(LATENCY, scope, split)) {
    return sql`
      SELECT key, start, (mapKeys(d), mapValues(d)) AS durations, (mapKeys(t), mapValues(t)) AS ttfts FROM (
        SELECT ${key} AS key, ${bucketOf(split)} AS start, sumMap(durations) AS d, sumMap(ttfts) AS t
        FROM ${rowsOf(data, LATENCY, scope, ["durations", "ttfts"], split)} GROUP BY key, start)`;
  }
  // Raw turns are counted first, which is several times quicker than making a histogram of each.
  return sql`
    SELECT key, start, sumMap([d], [turns]) AS durations, sumMap([t], [turns]) AS ttfts FROM (
      SELECT ${key} AS key, ${bucketOf(split)} AS start, count() AS turns,
        ${latencyBin(sql`duration_ms`)} AS d, ${latencyBin(sql`ttft_ms`)} AS t
      FROM ${rowsOf(data, LATENCY, scope, ["duration_ms", "ttft_ms"], split)} GROUP BY key, start, d, t)
    GROUP BY key, start`;
}

/** What is left of `span` without `days`, which are in order. */
function spansAround(span: Span, days: readonly Span[]): Span[] {
  const starts = [span.from, ...days.map(({ to }) => to)];
  return starts.map((from, index) => ({ from, to: days[index]?.from ?? span.to })).filter(({ from, to }) => from < to);
}

/** Undefined if over `mostCells` would have to be read. */
export async function readCells(
  data: Dataset,
  selection: Selection,
  split: Split,
  listed: Listed,
  mostCells = Number.MAX_SAFE_INTEGER,
): Promise<Cell[] | undefined> {
  const { groupBy, buckets = [] } = split;
  const { filters } = selection;
  const question = hash("sha256", JSON.stringify([groupBy, filters, listed?.toSorted()]), "base64");
  const pieces = keeps(LATENCY, selection, split) ? planRead(data, LATENCY, [selection], buckets).pieces : [];
  const days = pieces
    .filter(([span]) => span === DAY)
    .map(([, from, build]) => ({ from, to: from + DAY, id: `${question} ${from} ${build}` }))
    .map((day) => ({ ...day, cells: cellsByDay.get(day.id) }));
  const { known = [], unread = [] } = Object.groupBy(days, ({ cells }) => (cells ? "known" : "unread"));
  const kept = known.flatMap(({ cells = [] }) => cells);
  const spans = spansAround(selection, known);
  if (spans.length === 0) return kept;

  const cuts = new Set([selection.from, ...buckets, ...unread.flatMap(({ from, to }) => [from, to])]);
  const select = selectCells(data, { spans, filters }, { ...split, buckets: [...cuts].sort((a, b) => a - b) }, listed);
  const answer = await data.engine.query<Cell>(sql`${select} LIMIT ${mostCells}`);
  if (answer.data.length === mostCells) return undefined;
  const byStart = Map.groupBy(answer.data, ({ start }) => start);
  for (const { id, from } of unread) cellsByDay.set(id, byStart.get(from) ?? []);
  return [...kept, ...answer.data];
}
