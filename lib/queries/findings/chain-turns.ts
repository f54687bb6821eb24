import type { Outcome } from "@/lib/records/outcome";
import { matching } from "@/lib/store/filters";
import { chainHash } from "@/lib/store/rollups/session-signs";
import { CHAIN, PLACE_HASH } from "@/lib/store/rollups/symptoms";
import { IS_TURN, SENT_TOKENS } from "@/lib/store/rollups/turn-facts";
import { aliased, allOf, anyOf, during, EPOCH_MS, type Sql, sql } from "@/lib/store/sql";
import type { Dataset } from "../dataset";
import { DOLLARS, IS_PARTIAL, IS_UNPRICED, PRICE_COLUMNS, priced } from "../priced";
import type { ChainSpan } from "./candidates";
import { hull, union } from "./spans";
import type { Timeline } from "./timeline";

export const MOST_TURNS_PER_CHAIN = 5000;

/** Errors that say "not now", and nothing about the request. */
const BUSY = "(?i)\\b(429|503|529)\\b|rate.?limit|too.many.requests|overload|throttl|unavailable|resource.exhausted";

/** The raw turns of these chains, each within its own time. */
export function inChains({ filters }: Timeline, spans: readonly ChainSpan[]): Sql {
  const byChain = Map.groupBy(spans, ({ chain }) => chain);
  const [chains, hulls] = [[...byChain.keys()], [...byChain.values()].map(hull)];
  const edge = (name: "from" | "to"): Sql =>
    sql`transform(${chainHash(CHAIN)}, CAST(${chains}, 'Array(UInt64)'), CAST(${hulls.map((span) => span[name])}, 'Array(Int64)'), toInt64(0))`;
  return allOf([
    anyOf(union(spans).map(during)),
    sql`${EPOCH_MS} >= ${edge("from")} AND ${EPOCH_MS} < ${edge("to")}`,
    IS_TURN,
    matching(filters),
  ]);
}

export interface ChainTurn {
  chain: number;
  place: number;
  ts: number;
  id: string;
  session: string;
  request_id: string;
  attempt: number;
  user: string;
  outcome: Outcome;
  /** It failed because the provider was rate-limiting or overloaded. */
  busy: boolean;
  /** The largest single prompt. */
  input: number | null;
  /** The input and output of all its passes. */
  tokens: number;
  bytes: number | null;
  cap: number | null;
  runtime: number | null;
  /** Null when unpriced. */
  dollars: number | null;
  partial: boolean;
}

/** The latest turns in each span, oldest first. */
export async function chainTurns(
  data: Dataset,
  timeline: Timeline,
  spans: readonly ChainSpan[],
): Promise<ChainTurn[][]> {
  if (spans.length === 0) return [];
  const turns = sql`(
    SELECT ${chainHash(CHAIN)} AS chain, ${PLACE_HASH} AS place, ${EPOCH_MS} AS time, id, attempt, session, request_id, user,
      outcome, error, ${SENT_TOKENS} AS input,
      request_bytes AS bytes, max_output_tokens AS cap, coalesce(context_window, declared_window) AS runtime,
      provider, model, ${aliased(PRICE_COLUMNS)}
    FROM turns FINAL WHERE ${inChains(timeline, spans)})`;
  const answer = await data.engine.query<ChainTurn>(sql`
    SELECT chain, place, time AS ts, id, session, request_id, attempt, user, outcome, toBool(match(error, ${BUSY})) AS busy,
      input, bytes, cap, runtime, if(${IS_UNPRICED}, NULL, ${DOLLARS}) AS dollars, toBool(${IS_PARTIAL}) AS partial,
      input_sum + output_sum AS tokens
    FROM ${priced(data, hull(spans), turns)}
    ORDER BY time DESC, attempt DESC, bytes DESC, id DESC LIMIT ${MOST_TURNS_PER_CHAIN} BY chain`);
  const byChain = Map.groupBy(answer.data.reverse(), ({ chain }) => chain);
  return spans.map(({ chain, from, to }) => byChain.get(chain)?.filter(({ ts }) => ts >= from && ts < to) ?? []);
}
