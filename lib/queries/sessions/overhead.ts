import { matching } from "@/lib/store/filters";
import { REQUEST_MEASURES } from "@/lib/store/rollups/requests";
import { rowsOf } from "@/lib/store/rollups/rows";
import { TRAFFIC } from "@/lib/store/rollups/symptoms";
import { IS_TURN } from "@/lib/store/rollups/turn-facts";
import { allOf, during, isAmong, sql } from "@/lib/store/sql";
import { iso } from "@/lib/time/units";
import type { Dataset, Selection } from "../dataset";

/** What one version of one route sends. Sizes and tools are means over the turns that report them. */
export interface RouteSizes {
  service: string;
  route: string | null;
  version: string | null;
  turns: number;
  first_seen: string;
  last_seen: string;
  overhead_bytes: number | null;
  request_bytes: number | null;
  overhead_share: number | null;
  tools_offered: number | null;
  turns_with_request_id: number;
  /** The route's version that first appeared before this one in the range. */
  previous: { version: string | null; overhead_bytes: number | null; tools_offered: number | null } | null;
}

export interface RouteOverhead extends RouteSizes {
  /** User actions, by `request_id`. */
  actions: number | null;
  calls_per_action: number | null;
}

export interface ByRoute<Row> {
  /** Covers the rows left off. */
  total: { rows: number };
  /** By service and route, the newest version first. */
  rows: Row[];
}

const KEYS = ["service", "route", "version"] as const;
type Key = Record<(typeof KEYS)[number], string>;

type Row = Key &
  Pick<RouteSizes, "turns" | "overhead_bytes" | "request_bytes" | "overhead_share" | "tools_offered"> &
  Record<"first_ts" | "last_ts" | "with_request_id" | "total_rows", number> & {
    previous: [version: string, overhead: number | null, tools: number | null][];
  };

const keyOf = (row: Pick<RouteSizes, keyof Key>): string[] => KEYS.map((name) => row[name] ?? "");

function sizesOf(row: Row): RouteSizes {
  const [before] = row.previous;
  return {
    service: row.service,
    route: row.route || null,
    version: row.version || null,
    turns: row.turns,
    first_seen: iso(row.first_ts),
    last_seen: iso(row.last_ts),
    overhead_bytes: row.overhead_bytes,
    request_bytes: row.request_bytes,
    overhead_share: row.overhead_share,
    tools_offered: row.tools_offered,
    turns_with_request_id: row.with_request_id,
    previous: before ? { version: before[0] || null, overhead_bytes: before[1], tools_offered: before[2] } : null,
  };
}

/** Past `limit`, every route loses its oldest versions before any route is left off. */
export async function routeSizes(data: Dataset, selection: Selection, limit: number): Promise<ByRoute<RouteSizes>> {
  const rows = rowsOf(data, TRAFFIC, selection, [...KEYS, "turns", ...Object.keys(REQUEST_MEASURES)]);
  const answer = await data.engine.query<Row>(sql`
    SELECT * EXCEPT age FROM (
      SELECT *, count() OVER () AS total_rows, row_number() OVER newest_first AS age,
        groupArray((version, overhead_bytes, tools_offered))
          OVER (newest_first ROWS BETWEEN 1 FOLLOWING AND 1 FOLLOWING) AS previous
      FROM (
        SELECT service, route, version, sum(turns) AS turns, min(first_turn_ts) AS first_ts, max(last_turn_ts) AS last_ts,
          sum(with_request_id) AS with_request_id,
          sum(overhead) / nullIf(sum(with_overhead), 0) AS overhead_bytes,
          sum(bytes_sum) / nullIf(sum(with_bytes), 0) AS request_bytes,
          sum(split_overhead) / nullIf(sum(split_bytes), 0) AS overhead_share,
          sum(tools_sum) / nullIf(sum(with_tools), 0) AS tools_offered
        FROM ${rows} GROUP BY service, route, version HAVING sum(turns) > 0)
      WINDOW newest_first AS (PARTITION BY service, route ORDER BY first_ts DESC, version DESC)
      ORDER BY age, turns DESC, service, route LIMIT ${limit})
    ORDER BY service, route, age`);
  return { total: { rows: answer.data[0]?.total_rows ?? 0 }, rows: answer.data.map(sizesOf) };
}

/** Distinct counts do not add up across spans, so these come from raw rows, over only the time that `rows` cover. */
async function actionsOf(
  data: Dataset,
  selection: Selection,
  rows: readonly RouteSizes[],
): Promise<Map<string, number>> {
  if (rows.length === 0) return new Map();
  const from = Math.min(...rows.map((row) => Date.parse(row.first_seen)));
  const to = Math.max(...rows.map((row) => Date.parse(row.last_seen))) + 1;
  const wanted = allOf([during({ from, to }), IS_TURN, matching(selection.filters), isAmong(KEYS, rows.map(keyOf))]);
  // Counting in slices keeps each set small, and lets the engine spill them to disk.
  const answer = await data.engine.query<Key & { actions: number }>(sql`
    SELECT service, route, version, sum(actions) AS actions FROM (
      SELECT service, route, version, uniqExact(cityHash64(request_id)) AS actions FROM turns FINAL
      WHERE ${wanted} AND request_id != '' GROUP BY service, route, version, cityHash64(request_id) % 16)
    GROUP BY service, route, version`);
  return new Map(answer.data.map((row) => [JSON.stringify(keyOf(row)), row.actions]));
}

/** Adds calls per user action to `routeSizes`. It takes far longer, so a page can show those first. */
export async function withActions(
  data: Dataset,
  selection: Selection,
  { total, rows }: ByRoute<RouteSizes>,
): Promise<ByRoute<RouteOverhead>> {
  const counts = await actionsOf(
    data,
    selection,
    rows.filter((row) => row.turns_with_request_id > 0),
  );
  return {
    total,
    rows: rows.map((row) => {
      const actions = counts.get(JSON.stringify(keyOf(row))) ?? null;
      return { ...row, actions, calls_per_action: actions && row.turns_with_request_id / actions };
    }),
  };
}
