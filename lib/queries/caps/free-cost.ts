import { NO_LENGTH } from "@/lib/store/rollups/outputs";
import { RATE_KEYS } from "@/lib/store/rollups/turn-facts";
import { sql } from "@/lib/store/sql";
import type { Dataset, Selection } from "../dataset";
import type { CauseLimits } from "../findings/faults";
import { dayOf, priced, tidy } from "../priced";
import { type Cuts, isSurelyCut } from "./replay";
import { EACH_LENGTH, finishedRows, type Kind, kindKey, REACH, type Replies, unfinishedRows } from "./replies";

/** Free replies that ended alike. Only unfinished ones say what kind they are. */
export interface FreeReplies extends Kind, Pick<Replies, "ending" | "reach" | "turns"> {
  length: number;
  unpriced: number;
  /** What one more token from each of them costs, in dollars. */
  per_token: number;
}

/** What a cap would have done to the cost of free turns. */
export interface FreeEffect {
  /** Those that the cap would have let run on. */
  longer_turns: number;
  /** From each of them stopping at once to each running to the cap. Null when none of them has a price. */
  added_usd: Record<"least" | "likely" | "most", number | null>;
  /** Those that the cap would have stopped sooner. */
  shorter_turns: number;
  saved_usd: number | null;
  /** Longer or shorter, on a model with no price, and so in neither amount. */
  unpriced_turns: number;
}

export async function readFreeReplies(
  data: Dataset,
  selection: Selection,
  limits: CauseLimits,
): Promise<FreeReplies[]> {
  if (selection.filters.billing?.includes("free") === false) return [];
  const free = { ...selection, filters: { ...selection.filters, billing: ["free"] } };
  const names = ["service", "route", "provider", "model", ...Object.keys(RATE_KEYS)];
  const rows = sql`(
    SELECT *, ${dayOf(sql`at`)} AS day
    FROM (${unfinishedRows(data, free, limits, names)} UNION ALL ${finishedRows(data, free, names)}))`;
  const answer = await data.engine.query<FreeReplies>(sql`
    SELECT kind[1] AS service, kind[2] AS route, kind[3] AS model, ending, length, reach, turns, unpriced, per_token
    FROM (
      SELECT kind, ending, length, ${REACH} AS reach, sum(turns) AS turns, sum(turns * (NOT has_price)) AS unpriced,
        sum(turns * output_rate) / 1e6 AS per_token
      FROM (
        SELECT if(ending = 'finished', [], [service, route, model]) AS kind, ending, cap_met, lengths, has_price, output_rate
        FROM ${priced(data, free, rows)})
      ${EACH_LENGTH} WHERE length != ${NO_LENGTH} GROUP BY kind, ending, length, reach)`);
  return answer.data;
}

function sumOf(replies: readonly FreeReplies[], name: "turns" | "unpriced"): number {
  return replies.reduce((sum, each) => sum + each[name], 0);
}

/** What some tokens from each reply come to. Null if none of them has a price. */
function dollars(replies: readonly FreeReplies[], tokens: (each: FreeReplies) => number): number | null {
  if (replies.length > 0 && sumOf(replies, "unpriced") === sumOf(replies, "turns")) return null;
  return tidy(replies.reduce((sum, each) => sum + tokens(each) * each.per_token, 0));
}

export function freeEffect(free: readonly FreeReplies[], cap: number, { estimate, outlooks }: Cuts): FreeEffect {
  const longer = free.filter((each) => each.ending !== "finished" && !isSurelyCut(each, cap) && each.length < cap);
  const shorter = free.filter(({ length }) => length > cap);
  const lengths = new Map(
    Array.from(outlooks, ([kind, all]) => [kind, new Map(all.map(({ length, tokens }) => [length, tokens]))]),
  );
  const likelyMore = (each: FreeReplies): number => (lengths.get(kindKey(each))?.get(each.reach) ?? cap) - each.length;
  return {
    longer_turns: sumOf(longer, "turns"),
    added_usd: {
      least: dollars(longer, () => 0),
      likely: estimate ? dollars(longer, likelyMore) : null,
      most: dollars(longer, ({ length }) => cap - length),
    },
    shorter_turns: sumOf(shorter, "turns"),
    saved_usd: dollars(shorter, ({ length }) => length - cap),
    unpriced_turns: sumOf([...longer, ...shorter], "unpriced"),
  };
}
