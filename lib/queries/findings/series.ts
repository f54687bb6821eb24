import { merged } from "@/lib/store/rollups/rollup";
import { rowsOf } from "@/lib/store/rollups/rows";
import { TRAFFIC } from "@/lib/store/rollups/symptoms";
import { aliased, columns, identifier, joined, sql } from "@/lib/store/sql";
import { MINUTE } from "@/lib/time/units";
import type { Dataset } from "../dataset";
import { type FilledBuckets, seriesMaker } from "./sparse-series";
import { bucketIndexes, bucketStart, type Timeline } from "./timeline";

/** Where most findings are scoped. "" is absent. */
export interface Place {
  env: string;
  service: string;
  route: string;
  model: string;
}
export const PLACE_FIELDS = ["env", "service", "route", "model"] as const;

/** Clocks that are in order still differ by up to this much. */
export const CLOCK_SLACK = MINUTE;

const SUMS = [
  "turns",
  "calls",
  "live",
  "judged_turns",
  "with_text",
  "uncapped",
  "rated",
  "cached_tokens",
  "session_tokens",
  "clipped",
] as const;
const LEASTS = ["first_ts", "narrowest", "shortest"] as const;
const GREATESTS = ["last_ts", "confirmed_ts", "widest", "largest_clipped"] as const;
const SERIES = [...SUMS, ...LEASTS, ...GREATESTS, "longest", "ties"] as const;
const OVERHEAD_SUMS = ["with_overhead", "overhead", "tools"] as const;

/**
 * A figure for each bucket of the timeline, 0 where there is none. `ties` counts outputs at `longest` but off their cap.
 * `confirmed_ts` is `last_ts` without what a fast clock adds: no turn was made after it arrived. It is 0 for a bucket
 * that holds a turn whose time has not come.
 */
export type Series = Record<(typeof SERIES)[number], number[]>;

export interface Release extends Record<(typeof OVERHEAD_SUMS)[number], number> {
  version: string;
  first_ts: number;
  last_ts: number;
}

export interface KeyedPlace {
  /** The hash by which other queries name the place. */
  key: number;
  place: Place;
}

export interface PlaceSeries extends KeyedPlace {
  series: Series;
  /** In order of their first turn. */
  releases: Release[];
}

type Entry = Omit<PlaceSeries, "series"> & { filled: FilledBuckets };
type Row = Place & Release & { key: number; buckets: number[]; figures: number[][] };

const columnFor = (name: (typeof SERIES)[number]): number => SERIES.indexOf(name);
const [LONGEST, LAST_TS, CONFIRMED_TS] = [columnFor("longest"), columnFor("last_ts"), columnFor("confirmed_ts")];

/** Two releases' figures for one bucket, which come in the order of `SERIES`, as one. */
function combine(a: readonly number[], b: readonly number[]): number[] {
  const longest = Math.max(a[LONGEST] ?? 0, b[LONGEST] ?? 0);
  return SERIES.map((name, column) => {
    const [one = 0, other = 0] = [a[column], b[column]];
    if (name === "ties") return (a[LONGEST] === longest ? one : 0) + (b[LONGEST] === longest ? other : 0);
    if (column < SUMS.length) return one + other;
    return column < SUMS.length + LEASTS.length ? Math.min(one || other, other || one) : Math.max(one, other);
  });
}

/** The traffic of each place over the timeline. */
export async function readSeries(data: Dataset, timeline: Timeline, now: number = timeline.to): Promise<PlaceSeries[]> {
  const measures = [...SERIES.filter((name) => name !== "ties"), "longest_off_cap", ...OVERHEAD_SUMS];
  const names = [...PLACE_FIELDS, "place", "version", ...measures];
  const rows = rowsOf(data, TRAFFIC, timeline, names, { buckets: timeline.starts });
  const keys = columns([...PLACE_FIELDS, "place", "version"]);
  const values = SERIES.map((name) =>
    name === "ties" ? sql`countEqual(longest_off_cap, -toInt64(longest))` : sql`ifNull(${identifier(name)}, 0)`,
  );
  const answer = await data.engine.query<Row>(sql`
    SELECT ${columns([...PLACE_FIELDS, "version"])}, place AS key,
      ${aliased(merged(TRAFFIC, ["first_ts", "last_ts", ...OVERHEAD_SUMS]))},
      groupArray(bucket) AS buckets, groupArray([${joined(values.map((value) => sql`toInt64(${value})`))}]) AS figures
    FROM (
      SELECT ${keys}, ${bucketStart(timeline, sql`at`)} AS bucket, ${aliased(merged(TRAFFIC, measures))}
      FROM ${rows} GROUP BY ${keys}, bucket)
    GROUP BY ${keys}`);

  const indexOf = bucketIndexes(timeline);
  const makeSeries = seriesMaker(SERIES, timeline.starts.length);
  const places = new Map<number, Entry>();
  const inOrder = answer.data.sort((a, b) => a.first_ts - b.first_ts || a.key - b.key);
  for (const { key, env, service, route, model, buckets, figures, ...release } of inOrder) {
    const entry: Entry = places.get(key) ?? {
      key,
      place: { env, service, route, model },
      filled: new Map(),
      releases: [],
    };
    places.set(key, entry);
    entry.releases.push(release);
    for (const [index, start] of buckets.entries()) {
      const [known, values = []] = [entry.filled.get(indexOf(start)), figures[index]];
      entry.filled.set(indexOf(start), known ? combine(known, values) : values);
    }
  }
  return [...places.values()].map(({ filled, ...entry }) => {
    for (const values of filled.values()) {
      values[CONFIRMED_TS] = (values[LAST_TS] ?? 0) > now + CLOCK_SLACK ? 0 : Math.min(values[CONFIRMED_TS] ?? 0, now);
    }
    return { ...entry, series: makeSeries(filled) };
  });
}
