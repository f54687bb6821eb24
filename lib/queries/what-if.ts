import { badParameter } from "@/lib/failure";
import { LARGEST_COUNT } from "@/lib/records/values";
import { ENDING, NO_LENGTH, OUTPUTS } from "@/lib/store/rollups/outputs";
import { rowsOf } from "@/lib/store/rollups/rows";
import { RATE_KEYS } from "@/lib/store/rollups/turn-facts";
import { aliased, type Sql, sql } from "@/lib/store/sql";
import { share } from "./breakdown";
import type { Dataset, Selection } from "./dataset";
import { wholeNumber } from "./parameters";
import { dayOf, priced, tidy } from "./priced";

const MOST_CAPS = 32;

export interface Bounds<Value = number> {
  least: Value;
  most: Value;
}

/** What one cap would have done to the selected turns. */
export interface CapEffect {
  cap: number;
  /** A reply that was cut below the cap may or may not have fitted, so it counts only towards `most`. */
  cut_turns: Bounds;
  cut_share: Bounds<number | null>;
  free: {
    /** Those that the cap would have let run on. */
    longer_turns: number;
    /** From each of them stopping at once to each running to the cap. Null when none of them has a price. */
    added_usd: Bounds<number | null>;
    /** Those that the cap would have stopped sooner. */
    shorter_turns: number;
    saved_usd: number | null;
    /** Longer or shorter, on a model with no price, and so in neither amount. */
    unpriced_turns: number;
  };
}

export interface WhatIf {
  /** The judged turns that report output tokens. Every other figure is about these. */
  turns: number;
  cut_turns: number;
  free_turns: number;
  turns_without_output_tokens: number;
  caps: CapEffect[];
}

const IS_MEASURED = sql`length != ${NO_LENGTH}`;
const WAS_CUT = sql`ending = ${ENDING.cut}`;
/** A reply that was cut short of its own cap met some other limit, which a lower cap does not lift. */
const IS_SURELY_CUT = sql`(length > cap OR (${WAS_CUT} AND greatest(length, cut_under_cap) >= cap))`;
const IS_IN_DOUBT = sql`(ending != ${ENDING.finished} AND NOT ${IS_SURELY_CUT})`;
const IS_LONGER = sql`${IS_IN_DOUBT} AND length < cap`;
const IS_SHORTER = sql`length > cap`;

const sumOf = (amount: Sql, condition: Sql = sql`1`): Sql => sql`sumIf(${amount}, ${IS_MEASURED} AND ${condition})`;

const SUMS = {
  turns: sumOf(sql`replies`),
  unmeasured: sql`sumIf(replies, NOT (${IS_MEASURED}))`,
  cut: sumOf(sql`replies`, WAS_CUT),
  free: sumOf(sql`free`),
  surely_cut: sumOf(sql`replies`, IS_SURELY_CUT),
  in_doubt: sumOf(sql`replies`, IS_IN_DOUBT),
  longer: sumOf(sql`free`, IS_LONGER),
  longer_unpriced: sumOf(sql`free_unpriced`, IS_LONGER),
  added: sumOf(sql`(cap - length) * free_rates / 1e6`, IS_LONGER),
  shorter: sumOf(sql`free`, IS_SHORTER),
  shorter_unpriced: sumOf(sql`free_unpriced`, IS_SHORTER),
  saved: sumOf(sql`(length - cap) * free_rates / 1e6`, IS_SHORTER),
};
type Sums = Record<keyof typeof SUMS, number>;

const NO_SUMS = Object.fromEntries(Object.keys(SUMS).map((name) => [name, 0])) as Sums;

/** The caps to try, ascending. */
export function readCaps(query: URLSearchParams): number[] {
  const texts = query.getAll("cap").filter((text) => text !== "");
  if (texts.length === 0) throw badParameter("cap", "is required: the output cap to try, in tokens");
  if (texts.length > MOST_CAPS) throw badParameter("cap", `may be given at most ${MOST_CAPS} times`);
  const caps = texts.flatMap((cap) => wholeNumber(new URLSearchParams({ cap }), "cap", 1, LARGEST_COUNT) ?? []);
  return [...new Set(caps)].sort((a, b) => a - b);
}

function effectOf(cap: number, sums: Sums): CapEffect {
  const amount = (dollars: number, turns: number, unpriced: number): number | null =>
    turns > 0 && unpriced === turns ? null : tidy(dollars);
  const [least, most] = [sums.surely_cut, sums.surely_cut + sums.in_doubt];
  const added = amount(sums.added, sums.longer, sums.longer_unpriced);
  return {
    cap,
    cut_turns: { least, most },
    cut_share: { least: share(least, sums.turns), most: share(most, sums.turns) },
    free: {
      longer_turns: sums.longer,
      added_usd: { least: added === null ? null : 0, most: added },
      shorter_turns: sums.shorter,
      saved_usd: amount(sums.saved, sums.shorter, sums.shorter_unpriced),
      unpriced_turns: sums.longer_unpriced + sums.shorter_unpriced,
    },
  };
}

/** Replays the selected turns under each of `caps`, of which there must be at least one. */
export async function whatIf(data: Dataset, selection: Selection, caps: readonly number[]): Promise<WhatIf> {
  const names = ["provider", "model", ...Object.keys(RATE_KEYS), "billing", "ending", "cut_under_cap", "lengths"];
  const rows = sql`(SELECT *, ${dayOf(sql`at`)} AS day FROM ${rowsOf(data, OUTPUTS, selection, names)})`;
  const answer = await data.engine.query<Sums & { cap: number }>(sql`
    SELECT cap, ${aliased(SUMS)} FROM (
      SELECT ending, cut_under_cap, length, sum(alike) AS replies, sum(alike * is_free) AS free,
        sum(alike * is_free * (NOT has_price)) AS free_unpriced, sum(alike * is_free * output_rate) AS free_rates
      FROM (SELECT *, billing = 'free' AS is_free FROM ${priced(data, selection, rows)})
      ARRAY JOIN mapKeys(lengths) AS length, mapValues(lengths) AS alike
      GROUP BY ending, cut_under_cap, length)
    ARRAY JOIN ${caps} AS cap GROUP BY cap`);
  const { turns, cut, free, unmeasured } = answer.data[0] ?? NO_SUMS;
  return {
    turns,
    cut_turns: cut,
    free_turns: free,
    turns_without_output_tokens: unmeasured,
    caps: caps.map((cap) => effectOf(cap, answer.data.find((row) => row.cap === cap) ?? NO_SUMS)),
  };
}
