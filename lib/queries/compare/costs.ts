import type { Dimension } from "@/lib/records/dimensions";
import type { Ratio } from "@/lib/statistics/ratios";
import { dimensionValue, matching } from "@/lib/store/filters";
import { SPEND } from "@/lib/store/rollups/definitions";
import { merged } from "@/lib/store/rollups/rollup";
import { IS_RETRY, IS_TURN } from "@/lib/store/rollups/turn-facts";
import { aliased, allOf, columns, during, EPOCH_MS, isAmong, joined, type Sql, sql } from "@/lib/store/sql";
import { groupArray } from "../breakdown";
import type { Dataset, Selection } from "../dataset";
import {
  DOLLARS,
  dayOf,
  IS_PRICEABLE,
  IS_PRICED,
  LOWERS_COST_PER_TURN,
  PRICE_COLUMNS,
  PRICED_BY,
  PRICED_SUMS,
  priced,
} from "../priced";
import { lastRateChange } from "../rate-rows";

const SESSION_LOTS = 32;
const TURN_LOTS = 8;

/** A ratio of which some turns may be missing, in whole or in part, for want of a price or a count. */
export interface PartialRatio extends Ratio {
  /** How many turns are. */
  lacking: number;
}

export const NO_RATIO: PartialRatio = { turns: 0, lacking: 0, bySession: [], byTurn: [] };

const IS_FIRST = sql`(${IS_PRICED} AND NOT retry)`;
const LACKS_PRICE = sql`(NOT ${IS_PRICEABLE} OR ${LOWERS_COST_PER_TURN})`;

/** A retry adds to the cost of the turn that it repeats, as on the Cost page. */
function costOf(isCounted: Sql): Record<"part" | "whole" | "turns" | "lacking", Sql> {
  const firsts = sql`turns * (${isCounted} AND ${IS_FIRST})`;
  const lacking = sql`turns * (${isCounted} AND ${LACKS_PRICE})`;
  return { part: sql`(${DOLLARS}) * ${isCounted}`, whole: firsts, turns: firsts, lacking };
}

const RATIOS = {
  cost_per_turn: costOf(sql`1`),
  cost_per_free_turn: costOf(sql`is_free`),
  cache_share: { part: sql`cache_read_sum`, whole: sql`input_sum`, turns: sql`with_input_tokens`, lacking: sql`0` },
};

export type Costs = Record<keyof typeof RATIOS, PartialRatio>;

type Lots = [parts: number[], wholes: number[]];
type Sums = [turns: number, lacking: number, bySession: Lots, byTurn: Lots];
type Row = Record<keyof Costs, Sums> & { key: string[]; cache_readings: number };

function selectSums({ part, whole, turns, lacking }: (typeof RATIOS)[keyof Costs]): Sql {
  const lots = (count: number, lot: Sql): Sql =>
    sql`(${joined([part, whole].map((amount) => sql`sumResample(0, ${count}, 1)(toFloat64(${amount}), ${lot})`))})`;
  return sql`(sum(${turns}), sum(${lacking}), ${lots(SESSION_LOTS, sql`session_lot`)}, ${lots(TURN_LOTS, sql`turn_lot`)})`;
}

function toRatio([turns, lacking, bySession, byTurn]: Sums): PartialRatio {
  const zip = ([parts, wholes]: Lots): Ratio["byTurn"] => parts.map((part, lot) => ({ part, whole: wholes[lot] ?? 0 }));
  return { turns, lacking, bySession: zip(bySession), byTurn: zip(byTurn) };
}

/**
 * For each of the `listed` groups, and under the key `[]` for the rest together. It reads raw turns, since no rollup
 * keeps how costs spread. The cached share is unknown where no turn of the whole selection says what it read.
 */
export async function readCosts(
  data: Dataset,
  selection: Selection,
  groupBy: readonly Dimension[],
  listed: readonly string[][],
): Promise<(Costs & { key: string[] })[]> {
  const groups = Object.fromEntries(groupBy.map((dimension, index) => [`g${index}`, dimensionValue(dimension)]));
  const turnHash = sql`cityHash64(id, ts)`;
  const facts = {
    ...PRICE_COLUMNS,
    day: lastRateChange(data, selection, dayOf(EPOCH_MS)),
    ...groups,
    is_listed: isAmong(Object.keys(groups), listed),
    session_lot: sql`toUInt8(if(session = '', ${turnHash}, cityHash64(session)) % ${SESSION_LOTS})`,
    turn_lot: sql`toUInt8(${turnHash} % ${TURN_LOTS})`,
    is_free: sql`billing = 'free'`,
    retry: IS_RETRY,
    with_input_tokens: sql`isNotNull(input_tokens)`,
    cache_readings: sql`isNotNull(cache_read_tokens)`,
  };
  const keys = columns([
    ...Object.keys(groups),
    "is_listed",
    "session_lot",
    "turn_lot",
    "is_free",
    "retry",
    "day",
    ...PRICED_BY,
  ]);
  const sums = { ...merged(SPEND, [...PRICED_SUMS, "with_input_tokens"]), cache_readings: sql`sum(cache_readings)` };
  const alike = sql`(
    SELECT ${keys}, ${aliased(sums)} FROM (
      SELECT provider, model, ${aliased(facts)} FROM turns FINAL
      WHERE ${allOf([during(selection), IS_TURN, matching(selection.filters)])})
    GROUP BY ${keys})`;
  const ratios = Object.fromEntries(Object.entries(RATIOS).map(([name, amounts]) => [name, selectSums(amounts)]));
  const { data: rows } = await data.engine.query<Row>(sql`
    SELECT if(is_listed, ${groupArray({ groupBy, limit: listed.length })}, []) AS key, sum(cache_readings) AS cache_readings, ${aliased(ratios)}
    FROM ${priced(data, selection, alike)} GROUP BY key`);
  const knowsCache = rows.some((row) => row.cache_readings > 0);
  return rows.map((row) => ({
    key: row.key,
    cost_per_turn: toRatio(row.cost_per_turn),
    cost_per_free_turn: toRatio(row.cost_per_free_turn),
    cache_share: knowsCache ? toRatio(row.cache_share) : NO_RATIO,
  }));
}
