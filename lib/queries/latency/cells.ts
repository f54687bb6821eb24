import { hash } from "node:crypto";
import { LRUCache } from "lru-cache";
import { LATENCY, latencyBin } from "@/lib/store/rollups/latency";
import { type Plan, planRead } from "@/lib/store/rollups/plan";
import { groupColumns, keeps, rowsOf, type Scope } from "@/lib/store/rollups/rows";
import { isAmong, joined, type Sql, sql } from "@/lib/store/sql";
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
 * stretch of pieces gave is kept under their builds. Sizes are in bytes, roughly.
 */
const cellsByStretch = new LRUCache<string, Cell[]>({
  maxSize: 24 * 2 ** 20,
  sizeCalculation: (cells) =>
    cells.reduce((size, { durations, ttfts }) => size + 500 + 16 * (durations[0].length + ttfts[0].length), 200),
});

function selectKey(split: Split, listed: Listed): Sql {
  const group = groupArray(split);
  return listed ? sql`if(${isAmong(groupColumns(split.groupBy), listed)}, ${group}, [])` : group;
}

function fromPieces(data: Dataset, scope: Scope, split: Split, listed: Listed): Sql {
  return sql`
    SELECT key, start, (mapKeys(d), mapValues(d)) AS durations, (mapKeys(t), mapValues(t)) AS ttfts FROM (
      SELECT ${selectKey(split, listed)} AS key, ${bucketOf(split)} AS start, sumMap(durations) AS d, sumMap(ttfts) AS t
      FROM ${rowsOf(data, LATENCY, scope, ["durations", "ttfts"], split)} GROUP BY key, start)`;
}

/** For spans that no piece serves. Counting turns first is several times quicker than making a histogram of each. */
function fromTurns(data: Dataset, scope: Scope, split: Split, listed: Listed): Sql {
  const unbuilt = { ...data, buildOf: () => undefined };
  return sql`
    SELECT key, start, sumMap([d], [turns]) AS durations, sumMap([t], [turns]) AS ttfts FROM (
      SELECT ${selectKey(split, listed)} AS key, ${bucketOf(split)} AS start, count() AS turns,
        ${latencyBin(sql`duration_ms`)} AS d, ${latencyBin(sql`ttft_ms`)} AS t
      FROM ${rowsOf(unbuilt, LATENCY, scope, ["duration_ms", "ttft_ms"], split)} GROUP BY key, start, d, t)
    GROUP BY key, start`;
}

/** Joins the pieces that follow one another within a UTC day and a bucket. */
function joinPieces(pieces: Plan["pieces"], buckets: ReadonlySet<number>): (Span & { builds: number[] })[] {
  const stretches: (Span & { builds: number[] })[] = [];
  for (const [length, from, build] of pieces) {
    const last = stretches.at(-1);
    if (last?.to === from && from % DAY !== 0 && !buckets.has(from)) {
      last.to += length;
      last.builds.push(build);
    } else {
      stretches.push({ from, to: from + length, builds: [build] });
    }
  }
  return stretches;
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
  const { pieces, raw }: Plan = keeps(LATENCY, selection, split)
    ? planRead(data, LATENCY, [selection], buckets)
    : { pieces: [], raw: [selection] };
  const stretches = joinPieces(pieces, new Set(buckets)).map(({ builds, ...span }) => {
    const id = hash("sha256", JSON.stringify([question, span, builds]), "base64");
    return { ...span, id, cells: cellsByStretch.get(id) };
  });
  const { known = [], unread = [] } = Object.groupBy(stretches, ({ cells }) => (cells ? "known" : "unread"));
  const kept = known.flatMap(({ cells = [] }) => cells);

  const cuts = new Set([selection.from, ...buckets, ...unread.flatMap(({ from, to }) => [from, to])]);
  const cut = { ...split, buckets: [...cuts].sort((a, b) => a - b) };
  const selects = [
    ...(unread.length > 0 ? [fromPieces(data, { spans: unread, filters }, cut, listed)] : []),
    ...(raw.length > 0 ? [fromTurns(data, { spans: raw, filters }, cut, listed)] : []),
  ];
  if (selects.length === 0) return kept;
  const answer = await data.engine.query<Cell>(
    sql`SELECT * FROM (${joined(selects, sql` UNION ALL `)}) LIMIT ${mostCells}`,
  );
  if (answer.data.length === mostCells) return undefined;
  const byStart = Map.groupBy(answer.data, ({ start }) => start);
  for (const { id, from } of unread) cellsByStretch.set(id, byStart.get(from) ?? []);
  return [...kept, ...answer.data];
}
