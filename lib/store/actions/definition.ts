import { DELIVERED_OUTCOMES } from "@/lib/records/outcome";
import { DAY } from "@/lib/time/units";
import { IS_CALL } from "../rollups/symptoms";
import { IS_BROKEN } from "../rollups/turn-facts";
import { aliased, columns, type Sql, sql } from "../sql";

// What an action is, and when it is owed, is written here and nowhere else.

/** An action's last turn is at most this long after its first. */
export const ACTION_LENGTH = DAY;

/** How a turn ended for its user, from best to worst. */
export const ENDING = { delivered: 0, other: 1, failed: 2, broken: 3 } as const;

export const TURN_ENDING = sql`toUInt8(multiIf(outcome IN ${DELIVERED_OUTCOMES}, ${ENDING.delivered},
  ${IS_BROKEN}, ${ENDING.broken}, outcome = 'error' AND ${IS_CALL}, ${ENDING.failed}, ${ENDING.other}))`;

/** The columns that the rules read. The first three order an action's turns. */
export const ACTION_INPUTS = ["time", "attempt", "id", "user", "ending", "billing", "charged"];

/** The columns that `withActions` adds, each with a value of its type. */
export const ACTION_COLUMNS = {
  action: sql`toUInt64(0)`,
  action_user: sql`''`,
  /** The highest. */
  action_charged: sql`CAST(NULL, 'Nullable(Float64)')`,
  action_owed: sql`false`,
  /** A later turn or a higher attempt gave the user a reply. */
  is_recovered: sql`false`,
  /** It was not recovered, and no turn after it broke. */
  is_undelivered: sql`false`,
  /** 1 for the turn that best stands for its action: the last that stayed broken, or else failed. */
  rank: sql`toUInt32(0)`,
};

/**
 * For each of a request's `turns`, in time order, whose it is. One with no user goes with the latest that names one, or
 * else with the next, but never across a pause that no action can span.
 */
const OWNERS = sql`arrayReverseFill((user, pause) -> user != '' OR pause > ${ACTION_LENGTH},
  arrayFill((user, pause) -> user != '' OR pause > ${ACTION_LENGTH}, turns.4, arrayDifference(turns.1)),
  arrayShiftLeft(arrayDifference(turns.1), 1))`;

/**
 * For each of `turns`, in order of owner and time, when its action began. At first an owner has one action. Each round
 * then begins another at the first turn that is too late for the last, so only an id in use for over a day takes any.
 */
const STARTS = sql`arrayFold(
  (so_far, _) -> (so_far.1, arrayFill(
    (own, start, previous) -> own = start OR (own - start > ${ACTION_LENGTH} AND previous - start <= ${ACTION_LENGTH}),
    so_far.1, so_far.2, arrayShiftRight(so_far.1, 1))),
  range(least(length(turns) - 1, intDiv(arrayMax(turns.1) - arrayMin(turns.1), ${ACTION_LENGTH}))),
  (turns.1, arrayFill((_, nth) -> nth = 1, turns.1, arrayEnumerateUniq(owners)))).2`;

/** Adds `owner` and `start`, which with `request` and `env` tell one action from another. */
function cutIntoActions(turns: Sql, carried: readonly string[]): Sql {
  const unpacked = Object.fromEntries(carried.map((name, index) => [name, sql`turn.${index + 1}`]));
  return sql`(
    SELECT request, env, owner, start, ${aliased(unpacked)} FROM (
      SELECT request, env, arraySort((turn, owner) -> (owner, turn.1), turns, owners) AS turns, arraySort(owners) AS owners
      FROM (
        SELECT request, env, turns, ${OWNERS} AS owners FROM (
          SELECT request, env, arraySort(turn -> (turn.1, turn.2, turn.3), groupArray((${columns(carried)}))) AS turns
          FROM ${turns} GROUP BY request, env)))
    ARRAY JOIN turns AS turn, owners AS owner, ${STARTS} AS start)`;
}

const ACTION = sql`PARTITION BY request, env, owner, start`;
const IS_DELIVERED = sql`ending = ${ENDING.delivered}`;

/** The ending of a turn that broke or failed and was not recovered, and otherwise 0. */
const LOSS = sql`if(ending >= ${ENDING.failed} AND NOT is_recovered, ending, 0)`;

/**
 * Adds `ACTION_COLUMNS` to `turns`, which have `request`, `env`, `ACTION_INPUTS` and `names`. They must include every
 * turn of their actions, and of any earlier action that decides where one of those begins.
 */
export function withActions(turns: Sql, names: readonly string[]): Sql {
  const carried = [...new Set([...ACTION_INPUTS, ...names])].filter((name) => name !== "request" && name !== "env");
  const order = sql`attempt, time, id`;
  return sql`(
    SELECT *, sipHash64(request, env, action_user, start) AS action,
      toBool(is_paid AND max(${LOSS}) OVER action_turns > 0) AS action_owed,
      toBool(NOT is_recovered AND (${ENDING.broken}, ${order}) >= max((${LOSS}, ${order})) OVER action_turns) AS is_undelivered,
      toUInt32(row_number() OVER (${ACTION} ORDER BY (${LOSS}, ${order}) DESC)) AS rank
    FROM (
      SELECT *, max(user) OVER action_turns AS action_user, max(charged) OVER action_turns AS action_charged,
        max(billing = 'paid') OVER action_turns AND NOT max(billing = 'refunded') OVER action_turns AS is_paid,
        toBool(maxIf(time, ${IS_DELIVERED}) OVER action_turns > time
          OR maxIf(attempt, ${IS_DELIVERED}) OVER action_turns > attempt) AS is_recovered
      FROM ${cutIntoActions(turns, carried)} WINDOW action_turns AS (${ACTION}))
    WINDOW action_turns AS (${ACTION}))`;
}
