import type { Filters } from "@/lib/records/dimensions";
import { merged } from "@/lib/store/rollups/rollup";
import { rowsOf } from "@/lib/store/rollups/rows";
import { SESSIONS } from "@/lib/store/rollups/sessions";
import { BYTE_SLOTS, PERCENT_SLOTS, PLACE_HASH, SESSION_SIGNS } from "@/lib/store/rollups/symptoms";
import { aliased, anyOf, joined, type Sql, sql } from "@/lib/store/sql";
import { floorTo, HOUR, type Span } from "@/lib/time/units";
import type { Dataset } from "../dataset";
import { CANDIDATES_PER_PLACE, type Candidate, chainHash } from "./chain-turns";
import { PLACE_FIELDS } from "./series";
import type { Timeline } from "./timeline";

/** A session with no turn for this long before the range is taken to begin inside it. */
const LOOK_BACK = HOUR;

/** Few models cost more than a dollar for this many tokens of a session. */
const TOKENS_PER_DOLLAR = 100_000;

export type SignLimits = Record<
  "clipped_turns" | "clipped_growth" | "first_turn_share" | "action_growth" | "runaway_calls" | "runaway_usd",
  number
>;

export type Sign = "clipped" | "heavy_start" | "growing" | "busy" | "costly";

function withLookBack({ from, to }: Span): Span {
  return { from: floorTo(from - LOOK_BACK, HOUR), to };
}

/** One row for each session that was active in the range. Its `place` is where it began. */
function sessionsIn(data: Dataset, range: Span, filters: Filters): Sql {
  const sums = ["turns", "last_ts", "reported_usd", ...Object.keys(SESSION_SIGNS)];
  const scope = { ...withLookBack(range), filters };
  const rows = rowsOf(data, SESSIONS, scope, [...PLACE_FIELDS, "session", "input_sum", "output_sum", ...sums]);
  return sql`(
    SELECT ${chainHash(sql`session`)} AS chain, argMin(${PLACE_HASH}, opening) AS place, sum(input_sum + output_sum) AS tokens,
      ${aliased(merged(SESSIONS, sums))}
    FROM ${rows} GROUP BY chain HAVING max(last_ts) >= ${range.from})`;
}

const BEGAN = sql`intDiv(opening, ${PERCENT_SLOTS})`;

/** It began inside the range, and its first turn took more than this share of a known window. */
function beganAbove({ from }: Span, share: number): Sql {
  return sql`${BEGAN} >= ${from} AND opening % ${PERCENT_SLOTS} > ${Math.round(100 * share)}`;
}

function signsOf(range: Span, limits: SignLimits): Record<Sign, { shows: Sql; score: Sql }> {
  const fullestBytes = sql`(${BYTE_SLOTS - 1} - fullest % ${BYTE_SLOTS})`;
  return {
    // The request with the most tokens is well short of the largest.
    clipped: {
      shows: sql`turns >= ${limits.clipped_turns} AND most_bytes >= ${limits.clipped_growth} * ${fullestBytes}`,
      score: sql`last_ts`,
    },
    heavy_start: { shows: beganAbove(range, limits.first_turn_share), score: BEGAN },
    growing: {
      shows: sql`least_bytes > 0 AND most_bytes >= ${limits.action_growth} * least_bytes`,
      score: sql`most_bytes / least_bytes / turns`,
    },
    busy: { shows: sql`tool_turns >= ${limits.runaway_calls}`, score: sql`tool_turns` },
    costly: {
      shows: sql`tokens >= ${limits.runaway_usd * TOKENS_PER_DOLLAR} OR (reported_usd > 0 AND reported_usd >= ${limits.runaway_usd})`,
      score: sql`if(tokens > 0, tokens, reported_usd)`,
    },
  };
}

type SignCandidate = Candidate & { sign: Sign };

/** For each sign and place, the few sessions that show it most, in that order. */
export async function sessionCandidates(
  data: Dataset,
  { range, filters }: Timeline,
  limits: SignLimits,
): Promise<SignCandidate[]> {
  const signs = Object.entries(signsOf(range, limits));
  const shown = signs.map(([name, { shows, score }]) => sql`(${name}, toUInt8(${shows}), toFloat64(${score}))`);
  const answer = await data.engine.query<SignCandidate>(sql`
    SELECT shown.1 AS sign, shown.3 AS score, place, chain, ${BEGAN} AS "from", last_ts + 1 AS "to"
    FROM (SELECT * FROM ${sessionsIn(data, range, filters)} WHERE ${anyOf(signs.map(([, { shows }]) => shows))})
    ARRAY JOIN [${joined(shown)}] AS shown
    WHERE shown.2 ORDER BY score DESC, chain LIMIT ${CANDIDATES_PER_PLACE} BY place, sign`);
  return answer.data;
}

/** The sessions that began at one place. */
export interface Peers {
  place: number;
  sessions: number;
  /** Those that began inside the range with a known window, and how many of them began heavy. */
  starts: number;
  heavy_starts: number;
  /** Upper quartiles per session. */
  usual_calls: number;
  usual_tokens: number;
  usual_usd: number;
}

export async function sessionPeers(
  data: Dataset,
  { range, filters }: Timeline,
  service: readonly string[],
  limits: SignLimits,
): Promise<Peers[]> {
  if (service.length === 0) return [];
  const answer = await data.engine.query<Peers>(sql`
    SELECT place, count() AS sessions, countIf(${beganAbove(range, 0)}) AS starts,
      countIf(${beganAbove(range, limits.first_turn_share)}) AS heavy_starts, quantileExact(0.75)(tool_turns) AS usual_calls,
      quantileExact(0.75)(tokens) AS usual_tokens, quantileExact(0.75)(reported_usd) AS usual_usd
    FROM ${sessionsIn(data, range, { ...filters, service })} GROUP BY place`);
  return answer.data;
}
