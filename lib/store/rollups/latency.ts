import { NON_CALL_PURPOSES, UNANSWERED_OUTCOMES } from "@/lib/records/outcome";
import { HOUR } from "@/lib/time/units";
import { type Sql, sql } from "../sql";
import { OUTCOME_KEYS } from "./definitions";
import type { Measure, Rollup } from "./rollup";
import { IS_TURN } from "./turn-facts";

/** Each bin is e^(1/28) times as wide as the last, so no time is over 1.81% from the middle of its bin. */
const BINS_PER_E = 28;

/** The bin of a turn that gives one of the two times and not the other. */
export const NOT_TIMED = -1;

/** Bin 0 holds 0 ms, which has no logarithm. */
export function latencyBin(milliseconds: Sql): Sql {
  const bin = sql`toInt16(log(greatest(assumeNotNull(${milliseconds}), 1)) * ${BINS_PER_E} + 1.5)`;
  return sql`toInt16(if(isNull(${milliseconds}), ${NOT_TIMED}, ${bin} * (assumeNotNull(${milliseconds}) > 0)))`;
}

/** The time that stands for a bin, in milliseconds. */
export function middleOfBin(bin: number): number {
  return bin === 0 ? 0 : Number(Math.exp((bin - 1) / BINS_PER_E).toPrecision(4));
}

const histogram = (milliseconds: Sql): Measure => ({
  of: sql`map(${latencyBin(milliseconds)}, toUInt64(1))`,
  merge: sql`sumMap`,
});

/** How long answered calls took. Failures are left out, or an outage that fails at once would look like a speed-up. */
export const LATENCY: Rollup = {
  name: "latency",
  finest: HOUR,
  where: sql`${IS_TURN} AND (duration_ms IS NOT NULL OR ttft_ms IS NOT NULL)
    AND outcome NOT IN ${UNANSWERED_OUTCOMES} AND purpose NOT IN ${NON_CALL_PURPOSES}`,
  keys: OUTCOME_KEYS,
  measures: { durations: histogram(sql`duration_ms`), ttfts: histogram(sql`ttft_ms`) },
};
