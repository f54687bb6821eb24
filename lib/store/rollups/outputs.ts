import { CUT_OUTCOMES, type Outcome } from "@/lib/records/outcome";
import { DAY } from "@/lib/time/units";
import { sql } from "../sql";
import { asStored, type Rollup } from "./rollup";
import { IS_TURN, PLACE_KEYS, RATE_KEYS } from "./turn-facts";

/** The replies whose length may be less than they needed. `FAULTS` has each of them. */
export const UNFINISHED_OUTCOMES: readonly Outcome[] = [...CUT_OUTCOMES, "suspect"];

/** Stands in `lengths` for turns that report no output tokens. */
export const NO_LENGTH = -1;

/** How many finished replies had each exact length, since any number may be tried as a cap. */
export const OUTPUTS: Rollup = {
  name: "outputs",
  where: sql`${IS_TURN} AND judged AND outcome NOT IN ${UNFINISHED_OUTCOMES}`,
  finest: DAY,
  rowsPerGranule: 64,
  keys: { ...PLACE_KEYS, ...asStored("billing"), ...RATE_KEYS },
  measures: {
    lengths: { of: sql`map(ifNull(toInt32(output_tokens), ${NO_LENGTH}), toUInt64(1))`, merge: sql`sumMap` },
  },
};
