import type { Filters } from "@/lib/records/dimensions";
import type { Span } from "@/lib/time/units";
import { matching } from "../filters";
import { rawColumnsOf } from "../rollups/rollup";
import { rowsOf } from "../rollups/rows";
import { FAULTS } from "../rollups/symptoms";
import { IS_TURN, NAMED_REQUEST, REQUEST } from "../rollups/turn-facts";
import type { Snapshot } from "../snapshot";
import { aliased, allOf, columns, during, EPOCH_MS, instant, type Sql, sql } from "../sql";
import { ACTION_COLUMNS, ACTION_INPUTS, ACTION_LENGTH, withActions } from "./definition";
import { FATES, HAS_FATE } from "./fates-rollup";

/** Which actions to work out: those of `requests` with a turn from `from` on, as the turns before `until` leave them. */
export interface Search {
  /** A query for values of `request`. */
  requests: Sql;
  /** A query for their ids, if they are few enough to be found through the index. */
  requestIds?: Sql;
  from: number;
  until: number;
  /** Only on fields that all of an action's turns share. */
  filters: Filters;
}

/** The requests with a fault that an action with a turn from `from` on can hold. */
export function faultyRequests(snapshot: Snapshot, { from, until, filters }: Omit<Search, "requests">): Sql {
  return sql`SELECT request FROM ${rowsOf(snapshot, FAULTS, { from: from - ACTION_LENGTH, to: until, filters }, ["request"])}`;
}

/**
 * A query for the time `since` from which turns must be read. It is 0 if an id has been in use for over a day, as only
 * its history then tells where its actions begin. Replaced copies are not left out: they can only make it earlier.
 */
export function lookBack({ requests, requestIds, from, until, filters }: Search): Sql {
  const seen = allOf([during({ from: from - 2 * ACTION_LENGTH, to: until }), matching(filters)]);
  const isSought = requestIds
    ? sql`request_id GLOBAL IN (${requestIds})`
    : sql`${NAMED_REQUEST} GLOBAL IN (${requests})`;
  return sql`
    SELECT least(ifNull(minOrNull(if(first < ${from - ACTION_LENGTH}, 0, first)), ${from}), ${from}) AS since FROM (
      SELECT min(${EPOCH_MS}) AS first FROM turns WHERE ${seen} AND ${isSought}
      GROUP BY ${NAMED_REQUEST} HAVING max(${EPOCH_MS}) >= ${from})`;
}

/** A query for the named columns of `FATES`, worked out from raw turns, of the rows that are wanted. */
export function fatesFromTurns(
  search: Search,
  isWanted: Sql,
  names: readonly string[],
  since: Sql = sql`(${lookBack(search)})`,
): Sql {
  const read = new Set(["request", "env", "is_fault", ...ACTION_INPUTS, ...names]);
  const raw = Object.entries(rawColumnsOf(FATES)).filter(([name]) => read.has(name) && !(name in ACTION_COLUMNS));
  const turns = sql`(
    SELECT ${aliased(Object.fromEntries(raw))} FROM turns FINAL
    WHERE ts >= fromUnixTimestamp64Milli(toInt64(assumeNotNull(${since})), 'UTC') AND ts < ${instant(search.until)}
      AND ${IS_TURN} AND ${matching(search.filters)} AND ${REQUEST} GLOBAL IN (${search.requests}))`;
  const actions = withActions(
    turns,
    raw.map(([name]) => name),
  );
  return sql`SELECT ${columns(names)} FROM ${actions} WHERE ${HAS_FATE} AND ${isWanted}`;
}

/** For a row of `FATES`. */
export function within({ from, to }: Span): Sql {
  return sql`time >= ${from} AND time < ${to}`;
}
