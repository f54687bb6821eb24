import { asStored, type Rollup } from "../rollups/rollup";
import { FAULTS } from "../rollups/symptoms";
import { IS_TURN } from "../rollups/turn-facts";
import { sql } from "../sql";
import { ACTION_COLUMNS, TURN_ENDING, withActions } from "./definition";

/** Which turns have a row in `FATES`. Those that went well are there so that a filter on them finds their action. */
export const HAS_FATE = sql`(is_fault OR action_owed)`;

/** The rows of `FAULTS` and the other turns of owed actions, each with what became of its action. */
export const FATES: Rollup = {
  name: "fates",
  where: IS_TURN,
  acrossTurns: sql`${withActions(sql`turns`, [])} ${HAS_FATE}`,
  apartBy: "action_owed",
  keys: {
    ...FAULTS.keys,
    ...asStored("id", "request_id"),
    is_fault: sql`toBool(${FAULTS.where})`,
    ending: TURN_ENDING,
    ...ACTION_COLUMNS,
  },
  measures: FAULTS.measures,
};
