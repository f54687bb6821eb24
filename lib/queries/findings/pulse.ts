import { merged } from "@/lib/store/rollups/rollup";
import { rowsOf } from "@/lib/store/rollups/rows";
import { PULSE } from "@/lib/store/rollups/symptoms";
import { aliased, columns, identifier, joined, sql } from "@/lib/store/sql";
import type { Dataset } from "../dataset";
import { bucketIndexes, bucketStart, type Timeline } from "./timeline";

/** Where most findings are scoped. "" is absent. */
export interface Site {
  env: string;
  service: string;
  route: string;
  model: string;
}
export const SITE_FIELDS = ["env", "service", "route", "model"] as const;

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
const GREATESTS = ["last_ts", "widest", "largest_clipped"] as const;
const SERIES = [...SUMS, ...LEASTS, ...GREATESTS, "longest", "ties"] as const;
const OVERHEAD_SUMS = ["with_overhead", "overhead", "tools"] as const;

/** A figure for each bucket of the timeline, 0 where there is none. `ties` counts outputs at `longest` but off their cap. */
export type Pulse = Record<(typeof SERIES)[number], number[]>;

export interface Release extends Record<(typeof OVERHEAD_SUMS)[number], number> {
  version: string;
  first_ts: number;
  last_ts: number;
}

export interface SiteKey {
  /** The hash by which other queries name the site. */
  key: number;
  site: Site;
}

export interface SitePulse extends SiteKey {
  pulse: Pulse;
  /** In order of their first turn. */
  releases: Release[];
}

type Row = Site & Release & { key: number; buckets: number[]; series: number[][] };

function emptyPulse(length: number): Pulse {
  return Object.fromEntries(SERIES.map((name) => [name, new Array(length).fill(0)])) as Pulse;
}

/** Adds one release's figures for one bucket, which come in the order of `SERIES`. */
function addTo(pulse: Pulse, at: number, values: readonly number[]): void {
  let index = 0;
  const next = (): number => values[index++] ?? 0;
  for (const name of SUMS) pulse[name][at] = (pulse[name][at] ?? 0) + next();
  for (const name of LEASTS) {
    const [old, value] = [pulse[name][at], next()];
    pulse[name][at] = Math.min(old || value, value || old || 0);
  }
  for (const name of GREATESTS) pulse[name][at] = Math.max(pulse[name][at] ?? 0, next());
  const [old = 0, longest, ties] = [pulse.longest[at], next(), next()];
  if (longest >= old) pulse.ties[at] = ties + (longest === old ? (pulse.ties[at] ?? 0) : 0);
  pulse.longest[at] = Math.max(old, longest);
}

/** The traffic of each site over the timeline. */
export async function pulses(data: Dataset, timeline: Timeline): Promise<SitePulse[]> {
  const names = [...SITE_FIELDS, "site", "version", ...Object.keys(PULSE.measures)];
  const rows = rowsOf(data, PULSE, timeline, names, { buckets: timeline.starts });
  const keys = columns([...SITE_FIELDS, "site", "version"]);
  const values = SERIES.map((name) =>
    name === "ties" ? sql`countEqual(longest_off_cap, -toInt64(longest))` : sql`ifNull(${identifier(name)}, 0)`,
  );
  const answer = await data.engine.query<Row>(sql`
    SELECT ${columns([...SITE_FIELDS, "version"])}, site AS key,
      ${aliased(merged(PULSE, ["first_ts", "last_ts", ...OVERHEAD_SUMS]))},
      groupArray(bucket) AS buckets, groupArray([${joined(values.map((value) => sql`toInt64(${value})`))}]) AS series
    FROM (
      SELECT ${keys}, ${bucketStart(timeline, sql`at`)} AS bucket, ${aliased(merged(PULSE))}
      FROM ${rows} GROUP BY ${keys}, bucket)
    GROUP BY ${keys}`);

  const indexOf = bucketIndexes(timeline);
  const sites = new Map<number, SitePulse>();
  const inOrder = answer.data.sort((a, b) => a.first_ts - b.first_ts || a.key - b.key);
  for (const { key, env, service, route, model, buckets, series, ...release } of inOrder) {
    const site = { env, service, route, model };
    const entry = sites.get(key) ?? { key, site, pulse: emptyPulse(timeline.starts.length), releases: [] };
    sites.set(key, entry);
    entry.releases.push(release);
    for (const [index, bucket] of buckets.entries()) addTo(entry.pulse, indexOf(bucket), series[index] ?? []);
  }
  return [...sites.values()];
}
