import { merged } from "@/lib/store/rollups/rollup";
import { rowsOf } from "@/lib/store/rollups/rows";
import { BYTE_SLOTS, PERCENT_SLOTS, SESSION_SIGNS } from "@/lib/store/rollups/session-signs";
import { aliased, anyOf, joined, type Sql, sql } from "@/lib/store/sql";
import { DAY, floorTo, HOUR, MINUTE, type Span } from "@/lib/time/units";
import type { Dataset } from "../dataset";
import { type ByService, limitSql } from "./by-service";
import { readShortlists, type Shortlist } from "./candidates";
import type { Timeline } from "./timeline";

/** A session that pauses for longer than this at midnight, or before the range, may be judged as two. */
const LONGEST_PAUSE = HOUR;

/** Few models cost more than a dollar for this many tokens of a session. */
const TOKENS_PER_DOLLAR = 100_000;

/** The reply to a run of tool calls may come from another route or model, this soon after. */
const REPLY_WITHIN = MINUTE;

export type SignLimits = ByService<
  Record<
    "clipped_turns" | "clipped_growth" | "first_turn_share" | "action_growth" | "runaway_calls" | "runaway_usd",
    number
  >
>;

export type Sign = "clipped" | "heavy_start" | "growing" | "long";

/** What a session came to at one place. */
export type SessionSize = [toolCalls: number, tokens: number, reportedDollars: number];

export function withLookBack({ from, to }: Span): Span {
  return { from: floorTo(from - LONGEST_PAUSE, HOUR), to };
}

export const BEGAN = sql`intDiv(opening, ${PERCENT_SLOTS})`;

/** It began with a known window and went on. A session of one call has no later work to leave room for. */
export const HAS_START = sql`(opening % ${PERCENT_SLOTS} > 0 AND steps > 1)`;

export function beganHeavy(limits: SignLimits): Sql {
  return sql`(${HAS_START} AND opening % ${PERCENT_SLOTS} > round(100 * ${limitSql(limits, "first_turn_share")}))`;
}

/** When a session shows each sign, how strongly, and up to when it must be read. */
function describeSigns(limits: SignLimits): Record<Sign, { shows: Sql; score: Sql; to: Sql }> {
  const limit = (name: keyof SignLimits["general"]): Sql => limitSql(limits, name);
  const fullestBytes = sql`(${BYTE_SLOTS - 1} - fullest % ${BYTE_SLOTS})`;
  const end = sql`last_ts + 1`;
  return {
    // The request with the most tokens is well short of the largest.
    clipped: {
      shows: sql`turns >= ${limit("clipped_turns")} AND most_bytes >= ${limit("clipped_growth")} * ${fullestBytes}`,
      score: sql`most_bytes / greatest(1, ${fullestBytes})`,
      to: end,
    },
    heavy_start: { shows: beganHeavy(limits), score: sql`opening % ${PERCENT_SLOTS}`, to: sql`${BEGAN} + 1` },
    growing: {
      shows: sql`has_actions AND least_bytes > 0 AND most_bytes >= ${limit("action_growth")} * least_bytes`,
      score: sql`most_bytes / greatest(1, least_bytes) / turns`,
      to: end,
    },
    // Many answered actions make a long session too, so it is ranked by its work for each reply.
    long: {
      shows: sql`tool_turns >= ${limit("runaway_calls")} OR tokens >= ${limit("runaway_usd")} * ${TOKENS_PER_DOLLAR}
        OR (reported_usd > 0 AND reported_usd >= ${limit("runaway_usd")})`,
      score: sql`greatest(tool_turns / ${limit("runaway_calls")},
        greatest(tokens / ${TOKENS_PER_DOLLAR}, reported_usd) / greatest(0.01, ${limit("runaway_usd")})) / (replies + 1)`,
      to: sql`last_ts + ${REPLY_WITHIN}`,
    },
  };
}

/** The row is from a piece shorter than a day, or its session may go on across midnight. */
const MAY_BE_PART = sql`at % ${DAY} != 0 OR ${BEGAN} % ${DAY} < ${LONGEST_PAUSE} OR last_ts % ${DAY} >= ${DAY - LONGEST_PAUSE}`;

/** The sessions that show each sign most. Nearly all of a finished day's are ruled out before any are grouped. */
export function sessionCandidates(
  data: Dataset,
  { range, filters }: Timeline,
  limits: SignLimits,
  now: number,
): Promise<(sign: Sign) => Shortlist<SessionSize>> {
  const signs = Object.entries(describeSigns(limits));
  const showsAny = anyOf(signs.map(([, { shows }]) => shows));
  // Each shard holds some of a session's turns, so on a cluster no row is whole.
  const mayShow = data.engine.cluster ? sql`1` : anyOf([MAY_BE_PART, showsAny]);
  const shown = signs.map(
    ([name, { shows, score, to }]) => sql`(${name}, toUInt8(${shows}), toFloat64(${score}), ${to})`,
  );
  const names = ["service", "place", "chain", ...Object.keys(SESSION_SIGNS.measures)];
  const rows = sql`(
    SELECT shown.1 AS sign, shown.3 AS score, place, chain, ${BEGAN} AS "from", shown.4 AS "to",
      if(sign = 'heavy_start', 1, turns) AS turns, [toFloat64(tool_turns), toFloat64(tokens), reported_usd] AS details
    FROM (
      SELECT * FROM (
        SELECT place, chain, any(service) AS service, ${aliased(merged(SESSION_SIGNS))}
        FROM ${rowsOf(data, SESSION_SIGNS, { ...withLookBack(range), filters }, names)}
        WHERE ${mayShow} GROUP BY place, chain)
      WHERE ${showsAny})
    ARRAY JOIN [${joined(shown)}] AS shown WHERE shown.2 AND shown.4 > ${range.from})`;
  return readShortlists(data, rows, now);
}

/** When each of these sessions had its first turn of the timeline, at any place. */
export async function readOpenings(
  data: Dataset,
  timeline: Timeline,
  chains: readonly number[],
): Promise<Map<number, number>> {
  if (chains.length === 0) return new Map();
  const answer = await data.engine.query<{ chain: number; began: number }>(sql`
    SELECT chain, min(${BEGAN}) AS began FROM ${rowsOf(data, SESSION_SIGNS, timeline, ["chain", "opening"])}
    WHERE chain IN ${chains} GROUP BY chain`);
  return new Map(answer.data.map(({ chain, began }) => [chain, began]));
}
