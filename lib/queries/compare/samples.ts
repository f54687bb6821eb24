import { brokenShare, failureShare } from "@/lib/queries/fault-shares";
import type { Dimension } from "@/lib/records/dimensions";
import { awaitPair, mapPair, type Pair, sumOf } from "@/lib/statistics/gap";
import type { Proportion } from "@/lib/statistics/proportions";
import type { Counts } from "@/lib/statistics/quantiles";
import { NO_LIMIT } from "@/lib/store/rollups/definitions";
import { groupColumns, rowsOf } from "@/lib/store/rollups/rows";
import { WINDOWS } from "@/lib/store/rollups/windows";
import { isAmong, sql } from "@/lib/store/sql";
import { type Breakdown, groupArray, type Split } from "../breakdown";
import type { Dataset, Selection } from "../dataset";
import { type Cell, readCells } from "../latency/cells";
import { Histogram } from "../latency/histogram";
import { HIGHEST_LIMIT } from "../parameters";
import { type TruncationFigures, truncation } from "../truncation";
import { type Costs, NO_RATIO, readCosts } from "./costs";

/** Each side's busiest routes are kept apart, and the rest are taken as one. */
const MOST_ROUTES = 200;

/** What one side's turns on one route came to. */
export interface Sample extends Costs {
  turns: number;
  broken: Proportion;
  errors: Proportion;
  refusals: Proportion;
  durations: Counts;
  ttfts: Counts;
  windows: Counts;
}

export interface RouteSamples extends Pair<Sample> {
  /** The value of each field that sets routes apart, "" for none. It is empty for the rest. */
  key: string[];
}

/** The sum of some figures' counts, each added or taken away. */
type Terms = readonly { figures: TruncationFigures; sign: number }[];

function tally(terms: Terms): Pick<Sample, "turns" | "broken" | "errors" | "refusals"> {
  const add = (count: (figures: TruncationFigures) => number): number =>
    sumOf(terms, ({ figures, sign }) => sign * count(figures));
  const rate = (share: (figures: TruncationFigures) => Proportion): Proportion => ({
    part: add((figures) => share(figures).part),
    whole: add((figures) => share(figures).whole),
  });
  return {
    turns: add(({ turns }) => turns),
    broken: rate(brokenShare),
    errors: rate((figures) => failureShare(figures, "error")),
    refusals: rate((figures) => failureShare(figures, "filtered")),
  };
}

type WindowCount = Counts[number] & { key: string[] };

async function readWindows(
  data: Dataset,
  selection: Selection,
  split: Split,
  listed: string[][],
): Promise<WindowCount[]> {
  const answer = await data.engine.query<WindowCount>(sql`
    SELECT if(${isAmong(groupColumns(split.groupBy), listed)}, ${groupArray(split)}, []) AS key,
      runtime AS value, sum(turns) AS turns
    FROM ${rowsOf(data, WINDOWS, selection, ["runtime", "turns"], split)} WHERE runtime != ${NO_LIMIT} GROUP BY key, value`);
  return answer.data;
}

const idOf = (key: readonly string[]): string => JSON.stringify(key);

function indexByKey<Row extends { key: string[] }>(rows: readonly Row[]): (key: string[]) => Row[] {
  const index = Map.groupBy(rows, ({ key }) => idOf(key));
  return (key) => index.get(idOf(key)) ?? [];
}

function countTimes(cells: readonly Cell[], kind: "durations" | "ttfts"): Counts {
  const times = new Histogram();
  for (const cell of cells) times.add(...cell[kind]);
  return times.bins().map(({ milliseconds, turns }) => ({ value: milliseconds, turns }));
}

/** Both sides, route by route, the busiest first. */
export async function readSamples(
  data: Dataset,
  sides: Pair<Selection>,
  groupBy: readonly Dimension[],
): Promise<RouteSamples[]> {
  const split = { groupBy, limit: HIGHEST_LIMIT };
  const outcomes = await awaitPair(mapPair(sides, (selection) => truncation(data, selection, split)));
  const withKeys = ({ rows }: Breakdown<TruncationFigures>): { key: string[]; figures: TruncationFigures }[] =>
    rows.map((figures) => ({ key: groupBy.map((name) => figures.group[name] ?? ""), figures }));
  const routes = mapPair(outcomes, withKeys);
  const busiest = [routes.a, routes.b].flatMap((rows) => rows.slice(0, MOST_ROUTES));
  const listed = [...new Map(busiest.map(({ key }) => [idOf(key), key])).values()];
  if (listed.length === 0) return [];

  async function readSide(selection: Selection, side: "a" | "b"): Promise<(key: string[]) => Sample> {
    const [cells, costs, windows] = await Promise.all([
      readCells(data, selection, split, listed).then((rows) => indexByKey(rows ?? [])),
      readCosts(data, selection, groupBy, listed).then(indexByKey),
      readWindows(data, selection, split, listed).then(indexByKey),
    ]);
    const outcomesOn = indexByKey(routes[side]);
    const termsOf = (key: string[], sign: number): Terms => outcomesOn(key).map(({ figures }) => ({ figures, sign }));
    const rest = [{ figures: outcomes[side].total, sign: 1 }, ...listed.flatMap((key) => termsOf(key, -1))];
    return (key) => {
      const { cost_per_turn = NO_RATIO, cost_per_free_turn = NO_RATIO, cache_share = NO_RATIO } = costs(key)[0] ?? {};
      return {
        ...tally(key.length > 0 ? termsOf(key, 1) : rest),
        ...{ cost_per_turn, cost_per_free_turn, cache_share },
        ...{
          durations: countTimes(cells(key), "durations"),
          ttfts: countTimes(cells(key), "ttfts"),
          windows: windows(key),
        },
      };
    };
  }
  const readers = await awaitPair(mapPair(sides, readSide));
  return [...listed, []]
    .map((key) => ({ key, ...mapPair(readers, (sampleOn) => sampleOn(key)) }))
    .filter(({ a, b }) => a.turns + b.turns > 0)
    .sort((first, second) => second.a.turns + second.b.turns - first.a.turns - first.b.turns);
}
