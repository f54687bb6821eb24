import { ACTION_LENGTH, ENDING } from "@/lib/store/actions/definition";
import { fingerprintWithin } from "@/lib/store/actions/pieces";
import { fateRows } from "@/lib/store/actions/rows";
import type { RowsSplit, Scope } from "@/lib/store/rollups/rows";
import { columns, EPOCH_MS, type Sql, sql } from "@/lib/store/sql";
import type { Span } from "@/lib/time/units";
import type { Dataset, Selection } from "./dataset";

const FATE_COLUMNS = ["action", "action_owed", "is_recovered", "is_undelivered", "rank"];

/** A later turn or a higher attempt of its action gave the user a reply. */
export const IS_RECOVERED = sql`is_recovered`;

/** It is the last word on its action: it was not recovered, and no turn after it broke. */
export const IS_UNDELIVERED = sql`is_undelivered`;

/** True of one turn of each owed action, so that counts of it add up over places and time. */
export const IS_OWED = sql`(action_owed AND rank = 1)`;

/** A subquery of the rows of `FAULTS`, with the named columns, `action`, and what the conditions above need. */
export function faultsWithFates(data: Dataset, scope: Scope, names: readonly string[], split?: RowsSplit): Sql {
  return fateRows(data, "is_fault", scope, [...names, ...FATE_COLUMNS], split);
}

/** The same, of the turns that were cut, starved or empty. */
export function brokenRows(data: Dataset, scope: Scope, names: readonly string[]): Sql {
  return sql`(SELECT * FROM ${faultsWithFates(data, scope, [...names, "ending"])} WHERE ending = ${ENDING.broken})`;
}

/** Tells stored turns apart. */
export const TURN_KEY = sql`sipHash64(${EPOCH_MS}, service, id)`;
const FATE_KEY = sql`sipHash64(time, service, id)`;

/** Adds the same columns to raw turns within the scope, which have their `TURN_KEY` as `turn`. */
export function withFates(data: Dataset, scope: Scope, rows: Sql): Sql {
  return sql`${rows} AS raw_turns LEFT ANY JOIN (
    SELECT ${FATE_KEY} AS fated_turn, ${columns(FATE_COLUMNS)} FROM ${faultsWithFates(data, scope, ["time", "service", "id"])}
  ) AS fates ON turn = fated_turn`;
}

/**
 * A subquery with one row for each owed action that has a turn in the selection: the one of those turns that best stands
 * for it. Its `user` is the action's.
 */
export function owedActions(data: Dataset, selection: Selection, names: readonly string[], split?: RowsSplit): Sql {
  const rows = fateRows(data, "action_owed", selection, [...names, "action", "rank"], split);
  return sql`(SELECT * FROM ${rows} ORDER BY rank LIMIT 1 BY action)`;
}

/** For a stored turn: it is one of `owedActions`. */
export function standsForOwed(data: Dataset, selection: Selection): Sql {
  return sql`${TURN_KEY} GLOBAL IN (SELECT ${FATE_KEY} FROM ${owedActions(data, selection, ["time", "service", "id"])})`;
}

/** Changes whenever the fate of a turn in the span can have. */
export function fatesFingerprint({ days }: Pick<Dataset, "days">, { to }: Span): number {
  return fingerprintWithin(days, { from: 0, to: to + ACTION_LENGTH });
}
