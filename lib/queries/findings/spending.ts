import { TOTALS } from "@/lib/store/rollups/definitions";
import { merged } from "@/lib/store/rollups/rollup";
import { rowsOf } from "@/lib/store/rollups/rows";
import { aliased, columns, identifier, joined, sql } from "@/lib/store/sql";
import { DAY, floorTo, HOUR, type Span } from "@/lib/time/units";
import type { Dataset } from "../dataset";
import { DOLLARS, dayOf, IS_PRICEABLE, IS_UNPRICED, PRICED_BY, PRICED_SUMS, priced } from "../priced";
import { bucketIndexes, bucketStart, multiples, type Timeline } from "./timeline";

const FREE = sql`billing = 'free' AND ${IS_PRICEABLE} AND NOT ${IS_UNPRICED}`;

/** Free turns are counted only where they are priced. */
const FIGURES = {
  unpriced: sql`sumIf(turns, ${IS_UNPRICED})`,

  free_firsts: sql`sumIf(turns, ${FREE} AND NOT retry)`,

  free_usd: sql`sumIf(${DOLLARS}, ${FREE})`,
  last_ts: sql`maxIf(last_ts, ${FREE})`,
};
const NAMES = Object.keys(FIGURES) as (keyof typeof FIGURES)[];

/** A figure for each bucket. */
export type SpendSeries = Record<keyof typeof FIGURES, number[]>;

export interface RouteSpending extends SpendSeries {
  where: { env: string; service: string; route: string };
  /** Its models that had unpriced turns inside the range. */
  unpriced_models: string[];
}

export interface Spending {
  timeline: Timeline;
  routes: RouteSpending[];
}

/** As long as the range. Before a long one it begins on the hour, which spares a read of raw turns. */
export function periodBefore({ from, to }: Span): Span {
  const start = Math.max(0, 2 * from - to);
  return { from: to - from > DAY / 2 ? floorTo(start, HOUR) : start, to: from };
}

/** Priced rows are many, so these buckets are longer. They reach back over the period before the range. */
function spendingTimeline({ range, filters, from: pastFrom }: Timeline): Timeline {
  const earlier = periodBefore(range).from;
  const times = [
    ...multiples(DAY, { from: Math.min(pastFrom, earlier), to: range.to }),
    ...multiples(HOUR, { from: Math.min(earlier, range.from - DAY), to: range.to }),
  ];
  const starts = [...new Set([...times, earlier, range.from])].sort((a, b) => a - b);
  return { from: starts[0] ?? earlier, to: range.to, filters, starts, first: starts.indexOf(range.from), range };
}

type Row = RouteSpending["where"] & { unpriced_models: string[]; buckets: number[]; figures: number[][] };

/** What free turns cost on each route, and which turns have no price. */
export async function spending(data: Dataset, fine: Timeline): Promise<Spending> {
  const timeline = spendingTimeline(fine);
  const sums = ["last_ts", ...PRICED_SUMS];
  const keys = ["env", "service", "route", "billing", "retry", ...PRICED_BY];
  const rows = rowsOf(data, TOTALS, timeline, [...keys, ...sums], { buckets: timeline.starts });
  const alike = sql`(
    SELECT ${columns(keys)}, ${bucketStart(timeline, sql`at`)} AS bucket, ${dayOf(sql`at`)} AS day, ${aliased(merged(TOTALS, sums))}
    FROM ${rows} GROUP BY ${columns(keys)}, bucket, day)`;
  const answer = await data.engine.query<Row>(sql`
    SELECT env, service, route, arraySort(groupUniqArrayArray(models)) AS unpriced_models, groupArray(bucket) AS buckets,
      groupArray([${joined(NAMES.map((name) => sql`toFloat64(${identifier(name)})`))}]) AS figures
    FROM (
      SELECT env, service, route, bucket, ${aliased(FIGURES)},
        groupUniqArrayIf(model, ${IS_UNPRICED} AND bucket >= ${fine.range.from}) AS models
      FROM ${priced(data, timeline, alike)} GROUP BY env, service, route, bucket)
    GROUP BY env, service, route`);

  const indexOf = bucketIndexes(timeline);
  const routes = answer.data.map(({ buckets, figures, unpriced_models, ...where }) => {
    const series = NAMES.map((name, column) => {
      const values = timeline.starts.map(() => 0);
      for (const [row, bucket] of buckets.entries()) values[indexOf(bucket)] = figures[row]?.[column] ?? 0;
      return [name, values];
    });
    return { where, unpriced_models, ...(Object.fromEntries(series) as SpendSeries) };
  });
  return { timeline, routes };
}
