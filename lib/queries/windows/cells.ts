import type { Place } from "@/lib/records/declarations";
import { NO_LIMIT, WINDOWS } from "@/lib/store/rollups/definitions";
import { merged } from "@/lib/store/rollups/rollup";
import { rowsOf } from "@/lib/store/rollups/rows";
import { aliased, columns, isAmong, type Sql, sql } from "@/lib/store/sql";
import { bucketOf } from "../breakdown";
import type { Dataset, Selection } from "../dataset";

/** Turns of one row that share a runtime window. Its place is that of the last of them. */
export interface Cell extends Place {
  provider: string;
  runtime: number | null;
  own_declared: number | null;
  instances: string[];
  turns: number;
  first_ts: number;
  last_ts: number;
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

export const COARSE = ["env", "service", "route", "provider", "model", "runtime", "own_declared"] as const;
export const FINE = [...COARSE, "instance", "version"] as const;
export type CellKey = (typeof FINE)[number];

export interface CellQuery {
  keys: readonly CellKey[];
  /** Only the turns of these cells, which were read by `among.keys`. */
  among?: { keys: readonly CellKey[]; cells: readonly Cell[] };
  /** Times at which to split the cells. */
  cuts?: readonly number[];
}

export async function readCells(
  data: Dataset,
  selection: Selection,
  { keys, among, cuts }: CellQuery,
): Promise<Cell[]> {
  if (among?.cells.length === 0) return [];
  // A reading with no model may yet get the wanted one from a startup.
  const model = selection.filters.model && [...selection.filters.model, ""];
  const service = among ? [...new Set(among.cells.map((cell) => cell.service))] : selection.filters.service;
  const buckets = cuts && [...new Set([selection.from, ...cuts])].sort((a, b) => a - b);
  const scope = { ...selection, filters: { ...selection.filters, model, service } };
  const rows = rowsOf(data, WINDOWS, scope, [...FINE, ...Object.keys(WINDOWS.measures)], { buckets });

  const ofLast = (name: "instance" | "version"): Sql =>
    keys.includes(name) ? columns([name]) : sql`argMax(${columns([name])}, last_ts)`;
  const wanted = among?.cells.map((cell) => among.keys.map((key) => cell[key] ?? NO_LIMIT));
  const answer = await data.engine.query<Cell>(sql`
    SELECT env, service, route, provider, model, ${aliased({
      runtime: sql`nullIf(runtime, ${NO_LIMIT})`,
      own_declared: sql`nullIf(own_declared, ${NO_LIMIT})`,
      instance: ofLast("instance"),
      version: ofLast("version"),
      instances: keys.includes("instance") ? sql`[instance]` : sql`groupUniqArray(instance)`,
      ...merged(WINDOWS),
    })}
    FROM ${rows} WHERE ${among && wanted ? isAmong(among.keys, wanted) : 1}
    GROUP BY ${columns(keys)}${buckets ? sql`, ${bucketOf({ buckets })}` : sql``}`);
  return answer.data;
}
