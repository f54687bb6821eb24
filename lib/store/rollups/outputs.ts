import { DAY } from "@/lib/time/units";
import { sql } from "../sql";
import { asStored, type Rollup } from "./rollup";
import { IS_CUT, IS_TURN, PLACE_KEYS, RATE_KEYS } from "./turn-facts";

/** Whether a reply's length is the length that it needed. A suspect one may have been cut. */
export const ENDING = { finished: 0, cut: 1, suspect: 2 } as const;

/** Stands in `lengths` for turns that report no output tokens. */
export const NO_LENGTH = -1;

/** How many judged replies had each exact length, since any number may be tried as a cap. */
export const OUTPUTS: Rollup = {
  name: "outputs",
  where: sql`${IS_TURN} AND judged`,
  finest: DAY,
  keys: {
    ...PLACE_KEYS,
    ...asStored("billing"),
    ...RATE_KEYS,
    ending: sql`multiIf(${IS_CUT}, ${ENDING.cut}, outcome = 'suspect', ${ENDING.suspect}, ${ENDING.finished})`,
    cut_under_cap: sql`if(${IS_CUT}, ifNull(max_output_tokens, 0), 0)`,
  },
  measures: {
    lengths: { of: sql`map(ifNull(toInt32(output_tokens), ${NO_LENGTH}), toUInt64(1))`, merge: sql`sumMap` },
  },
};
