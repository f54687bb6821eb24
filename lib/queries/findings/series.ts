import { merged } from "@/lib/store/rollups/rollup";
import { rowsOf } from "@/lib/store/rollups/rows";
import { TRAFFIC } from "@/lib/store/rollups/symptoms";
import { aliased, columns, identifier, joined, sql } from "@/lib/store/sql";
import { MINUTE } from "@/lib/time/units";
import type { Dataset } from "../dataset";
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
const CLOCK_SLACK = MINUTE;

const SUMS = [
  "turns",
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

type Row = Place & Release & { key: number; buckets: number[]; figures: number[][] };

function emptySeries(length: number): Series {
  return Object.fromEntries(SERIES.map((name) => [name, new Array(length).fill(0)])) as Series;
}

/** Adds one release's figures for one bucket, which come in the order of `SERIES`. */
function addTo(series: Series, at: number, values: readonly number[]): void {
  let index = 0;
  const next = (): number => values[index++] ?? 0;
  for (const name of SUMS) series[name][at] = (series[name][at] ?? 0) + next();
  for (const name of LEASTS) {
    const [old, value] = [series[name][at], next()];
    series[name][at] = Math.min(old || value, value || old || 0);
  }
  for (const name of GREATESTS) series[name][at] = Math.max(series[name][at] ?? 0, next());
  const [old = 0, longest, ties] = [series.longest[at], next(), next()];
  if (longest >= old) series.ties[at] = ties + (longest === old ? (series.ties[at] ?? 0) : 0);
  series.longest[at] = Math.max(old, longest);
}

/** The traffic of each place over the timeline. */
export async function readSeries(data: Dataset, timeline: Timeline, now: number = timeline.to): Promise<PlaceSeries[]> {
  const names = [...PLACE_FIELDS, "place", "version", ...Object.keys(TRAFFIC.measures)];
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
      SELECT ${keys}, ${bucketStart(timeline, sql`at`)} AS bucket, ${aliased(merged(TRAFFIC))}
      FROM ${rows} GROUP BY ${keys}, bucket)
    GROUP BY ${keys}`);

  const indexOf = bucketIndexes(timeline);
  const places = new Map<number, PlaceSeries>();
  const inOrder = answer.data.sort((a, b) => a.first_ts - b.first_ts || a.key - b.key);
  for (const { key, env, service, route, model, buckets, figures, ...release } of inOrder) {
    const place = { env, service, route, model };
    const entry = places.get(key) ?? { key, place, series: emptySeries(timeline.starts.length), releases: [] };
    places.set(key, entry);
    entry.releases.push(release);
    for (const [index, bucket] of buckets.entries()) addTo(entry.series, indexOf(bucket), figures[index] ?? []);
  }
  for (const { series } of places.values()) {
    for (const [bucket, time] of series.confirmed_ts.entries()) {
      series.confirmed_ts[bucket] = (series.last_ts[bucket] ?? 0) > now + CLOCK_SLACK ? 0 : Math.min(time, now);
    }
  }
  return [...places.values()];
}
