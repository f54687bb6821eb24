import { badParameter } from "@/lib/failure";
import type { Dimension } from "@/lib/records/dimensions";
import { groupColumns } from "@/lib/store/rollups/rows";
import { columns, joined, type Sql, sql } from "@/lib/store/sql";
import { bucketStarts } from "@/lib/time/buckets";
import { iso } from "@/lib/time/units";
import { closedSpan, type Dataset } from "./dataset";
import type { ReadParameters } from "./parameters";

const MOST_BUCKETS = 20_000;
const MOST_POINTS = 200_000;

/** How to split the selected turns into rows and, with `buckets`, over time. */
export interface Split {
  groupBy: readonly Dimension[];
  limit: number;
  /** Keeps and lists the groups with the most faults, or free spend, in place of those with the most turns. */
  worstFirst?: boolean;
  /** The starts of the buckets, ascending. The first is at or before the start of the selection. */
  buckets?: readonly number[];
}

export type Group = Partial<Record<Dimension, string | null>>;
export type Timed<Figures> = Figures & { series?: (Figures & { start: string })[] };

export interface Breakdown<Figures> {
  total: Timed<Figures>;
  rows: (Timed<Figures> & { group: Group })[];
}

/** Where the figures being worked out belong: undefined stands for all groups, or for the whole range. */
export interface Position {
  group: readonly string[] | undefined;
  bucket: number | undefined;
}

export function splitOf(data: Dataset, { selection, groupBy, limit, interval, tz, now }: ReadParameters): Split {
  if (interval === undefined) return { groupBy, limit };
  const span = closedSpan(data, selection, now);
  if (interval !== "1mo" && (span.to - span.from) / interval > MOST_BUCKETS) {
    throw badParameter("interval", `gives over ${MOST_BUCKETS} buckets in this range; choose a longer one`);
  }
  return { groupBy, limit, buckets: bucketStarts(span, interval, tz) };
}

/** The bucket of a row's time `at`. */
export function bucketOf({ buckets }: Pick<Split, "buckets">): Sql {
  return buckets?.length ? sql`roundDown(at, CAST(${buckets}, 'Array(Int64)'))` : sql`toInt64(0)`;
}

/** The split's group columns followed by `others`, for a select list or GROUP BY. */
export function groupsAnd(split: Split, ...others: string[]): Sql {
  return columns([...groupColumns(split.groupBy), ...others]);
}

export function groupArray(split: Split): Sql {
  return sql`CAST([${groupsAnd(split)}], 'Array(String)')`;
}

export type Sums<Name extends string> = Record<Name, number>;

/** Bucket starts, then one array of sums for each measure. */
type SumsByBucket = [number[], ...number[][]];

export interface Summed<Name extends string> {
  /** Puts the sums, for each row and bucket and for all, through `figuresOf`. */
  present<Figures>(figuresOf: (sums: Sums<Name>, position: Position) => Figures): Breakdown<Figures>;
}

/**
 * Sums `measures` over `cells`, a subquery with the group columns, `bucket` and `turns`.
 * One pass gives the largest groups, their series, and a total that covers the groups left off.
 * Groups are ranked by the sums of `order`, then by their turns, and cut in that same order.
 */
export async function sumCells<Name extends string>(
  data: Dataset,
  cells: Sql,
  measures: Record<Name, Sql>,
  split: Split,
  order: readonly Sql[] = [],
): Promise<Summed<Name>> {
  // Rounded, so that the noise in sums of dollars does not break a tie one way now and the other way next time.
  const ranks = [...order, sql`turns`].map((rank) => sql`round(sum(${rank}), 9) DESC`);
  const names = Object.keys(measures) as Name[];
  const mostRows = Math.floor(MOST_POINTS / (split.buckets?.length || 1));
  const answer = await data.engine.query<{ key: string[]; sums: SumsByBucket }>(sql`
    SELECT ${groupArray(split)} AS key,
      sumMap([bucket], ${joined(names.map((name) => sql`[toFloat64(${measures[name]})]`))}) AS sums
    FROM ${cells} GROUP BY key WITH TOTALS ORDER BY ${joined(ranks)}, key LIMIT ${Math.min(split.limit, mostRows + 1)}`);
  if (answer.data.length > mostRows) {
    throw split.buckets
      ? badParameter(
          "interval",
          `gives over ${MOST_POINTS} points for these rows; choose a longer one or a lower limit`,
        )
      : badParameter("group_by", `gives over ${MOST_POINTS} rows; add a filter or a limit`);
  }

  return {
    present(figuresOf) {
      const timed = (sums: SumsByBucket, group: string[] | undefined): Timed<ReturnType<typeof figuresOf>> => {
        const { whole, within } = unpacked(names, sums);
        const series = split.buckets?.map((bucket) => ({
          start: iso(bucket),
          ...figuresOf(within(bucket), { group, bucket }),
        }));
        return { ...figuresOf(whole, { group, bucket: undefined }), ...(series && { series }) };
      };
      return {
        total: timed(answer.totals?.sums ?? [[]], undefined),
        rows: answer.data.map(({ key, sums }) => ({ group: groupOf(split, key), ...timed(sums, key) })),
      };
    },
  };
}

function groupOf({ groupBy }: Split, key: readonly string[]): Group {
  return Object.fromEntries(groupBy.map((dimension, index) => [dimension, key[index] || null]));
}

/** Names the sums. The engine leaves out a bucket whose sums are all 0. */
function unpacked<Name extends string>(
  names: readonly Name[],
  [starts, ...measures]: SumsByBucket,
): { whole: Sums<Name>; within(bucket: number): Sums<Name> } {
  const named = (pick: (values: number[]) => number): Sums<Name> => {
    const sums = {} as Sums<Name>;
    for (const [index, name] of names.entries()) sums[name] = pick(measures[index] ?? []);
    return sums;
  };
  const places = new Map(starts.map((start, place) => [start, place]));
  return {
    whole: named((values) => values.reduce((a, b) => a + b, 0)),
    within(bucket) {
      const place = places.get(bucket);
      return named((values) => (place === undefined ? 0 : (values[place] ?? 0)));
    },
  };
}

/** A rate of nothing is null. */
export function share(part: number, whole: number): number | null {
  return whole === 0 ? null : part / whole;
}
