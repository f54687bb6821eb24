import type { Place } from "@/lib/records/declarations";
import { filtersCovering } from "@/lib/records/dimensions";
import { NO_LIMIT } from "@/lib/store/rollups/definitions";
import { merged } from "@/lib/store/rollups/rollup";
import { rowsOf } from "@/lib/store/rollups/rows";
import { INSTANCE_WINDOWS, WINDOWS } from "@/lib/store/rollups/windows";
import { aliased, columns, isAmong, type Sql, sql } from "@/lib/store/sql";
import { bucketOf } from "../breakdown";
import type { Dataset, Selection } from "../dataset";

/** Turns of one row that share a runtime window. Its place is that of the last of them. */
export interface Cell extends Place {
  provider: string;
  runtime: number | null;
  own_declared: number | null;
  /** For a cell of several instances: how many its env, service, route, provider and model have in all. */
  fleet?: number;
  turns: number;
  first_ts: number;
  last_ts: number;
  /** `last_ts` without what a fast clock adds. */
  confirmed_ts: number;
  peak_context: number | null;
  largest_accepted: number | null;
  smallest_rejected: number | null;
  cut: number;
  longest_output: number | null;
  capped: number;
  uncapped: number;
  lowest_cap: number | null;
  highest_cap: number | null;
}

export const ROW = ["env", "service", "route", "provider", "model"] as const;
export const COARSE = [...ROW, "runtime", "own_declared"] as const;
export const FINE = [...COARSE, "instance", "version"] as const;
export type CellKey = (typeof FINE)[number];

export interface CellQuery {
  keys: readonly CellKey[];
  /** Only the turns of these cells, which were read by `among.keys`. */
  among?: { keys: readonly CellKey[]; cells: readonly Cell[] };
  /** Times at which to split the cells. */
  cuts?: readonly number[];
}

function instanceRows(data: Dataset, scope: Selection, buckets?: readonly number[]): Sql {
  return rowsOf(data, INSTANCE_WINDOWS, scope, [...FINE, ...Object.keys(INSTANCE_WINDOWS.measures)], { buckets });
}

function fleetRows(data: Dataset, scope: Selection, buckets?: readonly number[]): Sql {
  if (!scope.filters.instance)
    return rowsOf(data, WINDOWS, scope, [...COARSE, "version", ...Object.keys(WINDOWS.measures)], { buckets });
  return sql`(SELECT *, [instance] AS instances, (last_ts, instance) AS last_instance FROM ${instanceRows(data, scope, buckets)})`;
}

export async function readCells(
  data: Dataset,
  selection: Selection,
  { keys, among, cuts }: CellQuery,
): Promise<Cell[]> {
  if (among?.cells.length === 0) return [];
  // A reading with no model may yet get the wanted one from a startup.
  const model = selection.filters.model && [...selection.filters.model, ""];
  // One field at a time rules out most rows far more cheaply than the test of whole cells below.
  const narrowed = among && filtersCovering(among.cells, ROW);
  const buckets = cuts?.length ? [...new Set([selection.from, ...cuts])].sort((a, b) => a - b) : undefined;
  const scope = { ...selection, filters: { ...selection.filters, model, ...narrowed } };
  const pooled = !keys.includes("instance");
  const rows = pooled ? fleetRows(data, scope, buckets) : instanceRows(data, scope, buckets);
  const last = sql`max((${pooled ? sql`last_instance` : sql`(last_ts, instance)`}, version))`;
  const wanted = among?.cells.map((cell) => among.keys.map((key) => cell[key] ?? NO_LIMIT));
  const answer = await data.engine.query<Cell>(sql`
    SELECT env, service, route, provider, model, ${aliased({
      runtime: sql`nullIf(runtime, ${NO_LIMIT})`,
      own_declared: sql`nullIf(own_declared, ${NO_LIMIT})`,
      instance: pooled ? sql`(${last}.1).2` : sql`instance`,
      version: keys.includes("version") ? sql`version` : sql`${last}.2`,
      ...(pooled && {
        fleet: sql`uniqExactArrayMerge(uniqExactArrayState(arrayMap(name -> cityHash64(name), instances))) OVER (PARTITION BY ${columns(ROW)})`,
      }),
      ...merged(INSTANCE_WINDOWS),
    })}
    FROM ${rows} WHERE ${among && wanted ? isAmong(among.keys, wanted) : 1}
    GROUP BY ${columns(keys)}${buckets ? sql`, ${bucketOf({ buckets })}` : sql``}`);
  return answer.data;
}
