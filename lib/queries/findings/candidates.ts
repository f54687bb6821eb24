import { type Sql, sql } from "@/lib/store/sql";
import { DAY, MINUTE, type Span } from "@/lib/time/units";
import type { Dataset } from "../dataset";

/** Of each sign, for each day and for the present. */
const MOST_CANDIDATES = 200;

/** A chain with a turn this recent is still going on. */
const RECENT = 15 * MINUTE;

/** The `period` of the candidates that are still going on. */
export const PRESENT = -1;

/** Part of one chain of turns: a session or, without one, a user action. */
export interface ChainSpan extends Span {
  chain: number;
}

/** A chain that is worth reading turn by turn, for what it did at one place. */
export interface Candidate<Details = unknown> extends ChainSpan {
  sign: string;
  place: number;
  /** About how many it has. */
  turns: number;
  /** The UTC day on which it ended. Candidates compete only within one, so no day crowds out another or the present. */
  period: number;
  details: Details;
}

/** A time for which some of a place's candidates were not read. */
export interface Unread extends Span {
  place: number;
}

export interface Shortlist<Details = unknown> {
  /** In each period, best first. */
  candidates: Candidate<Details>[];
  unread: Unread[];
}

/**
 * Takes the best of each sign from `rows`, which have a `score` and a candidate's columns but `period`. Places take
 * turns, and within one so do the highest scores and the latest.
 */
export async function readShortlists<Details>(
  data: Dataset,
  rows: Sql,
  now: number,
): Promise<(sign: string) => Shortlist<Details>> {
  const rankBy = (order: Sql): Sql =>
    sql`row_number() OVER (PARTITION BY sign, period, place ORDER BY ${order}, chain)`;
  const answer = await data.engine.query<Candidate<Details> & { position: number }>(sql`
    SELECT sign, period, place, least(ordinal, ${MOST_CANDIDATES + 1}) AS position, any(chain) AS chain,
      min("from") AS "from", max("to") AS "to", any(turns) AS turns, any(details) AS details
    FROM (
      SELECT *, row_number() OVER (PARTITION BY sign, period ORDER BY standing, score DESC, chain, place) AS ordinal
      FROM (
        SELECT *, least(${rankBy(sql`score DESC, "to" DESC`)}, ${rankBy(sql`"to" DESC`)}) AS standing
        FROM (SELECT *, if("to" > ${now - RECENT}, ${PRESENT}, intDiv("to" - 1, ${DAY})) AS period FROM ${rows})))
    GROUP BY sign, period, place, position ORDER BY period, position, place`);
  return (sign) => {
    const own = answer.data.filter((row) => row.sign === sign);
    return {
      candidates: own.filter(({ position }) => position <= MOST_CANDIDATES),
      unread: own.filter(({ position }) => position > MOST_CANDIDATES),
    };
  };
}
