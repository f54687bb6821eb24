import type { Outcome } from "@/lib/records/outcome";
import { matching } from "@/lib/store/filters";
import { CHAIN, PLACE_HASH } from "@/lib/store/rollups/symptoms";
import { IS_TURN, SENT_TOKENS } from "@/lib/store/rollups/turn-facts";
import { aliased, allOf, anyOf, during, EPOCH_MS, type Sql, sql } from "@/lib/store/sql";
import type { Span } from "@/lib/time/units";
import type { Dataset } from "../dataset";
import { DOLLARS, IS_PARTIAL, IS_UNPRICED, PRICE_COLUMNS, priced } from "../priced";
import { hull, union } from "./spans";
import type { Timeline } from "./timeline";

const MOST_TURNS_PER_CHAIN = 5000;
export const CANDIDATES_PER_PLACE = 20;

/** Part of one chain of turns. */
export interface Stretch extends Span {
  chain: number;
}

/** A session, or a user action without one, that is worth reading turn by turn. The highest score comes first. */
export interface Candidate extends Stretch {
  score: number;
  /** Where it began or failed. */
  place: number;
}

/** Short enough to stay exact in a JavaScript number. */
export function chainHash(name: Sql): Sql {
  return sql`toUInt64(bitShiftRight(cityHash64(service, ${name}), 11))`;
}

/** The raw turns of these candidates. */
export function amongLeads({ filters }: Timeline, candidates: readonly Stretch[]): Sql {
  const chains = candidates.map((candidate) => candidate.chain);
  return allOf([
    anyOf(union(candidates).map(during)),
    sql`${chainHash(CHAIN)} IN ${chains}`,
    IS_TURN,
    matching(filters),
  ]);
}

export interface ChainTurn {
  chain: number;
  place: number;
  ts: number;
  session: string;
  request_id: string;
  user: string;
  outcome: Outcome;
  /** The largest single prompt. */
  input: number | null;
  output: number | null;
  /** The input and output of all its passes. */
  tokens: number;
  bytes: number | null;
  cap: number | null;
  runtime: number | null;
  /** Null when unpriced. */
  dollars: number | null;
  partial: boolean;
}

/** Each candidate's latest turns, oldest first. */
export async function chainTurns(
  data: Dataset,
  timeline: Timeline,
  candidates: readonly Stretch[],
): Promise<ChainTurn[][]> {
  if (candidates.length === 0) return [];
  const turns = sql`(
    SELECT ${chainHash(CHAIN)} AS chain, ${PLACE_HASH} AS place, ${EPOCH_MS} AS time, attempt, session, request_id, user,
      outcome, ${SENT_TOKENS} AS input, output_tokens AS output,
      request_bytes AS bytes, max_output_tokens AS cap, coalesce(context_window, declared_window) AS runtime,
      provider, model, ${aliased(PRICE_COLUMNS)}
    FROM turns FINAL WHERE ${amongLeads(timeline, candidates)})`;
  const answer = await data.engine.query<ChainTurn>(sql`
    SELECT chain, place, time AS ts, session, request_id, user, outcome, input, output, bytes, cap, runtime,
      if(${IS_UNPRICED}, NULL, ${DOLLARS}) AS dollars, toBool(${IS_PARTIAL}) AS partial,
      input_sum + output_sum AS tokens
    FROM ${priced(data, hull(candidates), turns)}
    ORDER BY time DESC, attempt DESC, bytes DESC LIMIT ${MOST_TURNS_PER_CHAIN} BY chain`);
  const byChain = new Map(candidates.map((candidate) => [candidate.chain, [] as ChainTurn[]]));
  for (const turn of answer.data.reverse()) byChain.get(turn.chain)?.push(turn);
  return candidates.map(({ chain, from, to }) => byChain.get(chain)?.filter(({ ts }) => ts >= from && ts < to) ?? []);
}
