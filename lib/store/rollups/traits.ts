import { TAG_PREFIX } from "@/lib/records/dimensions";
import { HOUR } from "@/lib/time/units";
import { sql } from "../sql";
import { asStored, type Rollup, sum } from "./rollup";
import { IS_TURN, PLACE_KEYS } from "./turn-facts";

/** Tags whose name says that they identify one call or one party, such as `trace_id`, `userId` or `app.session`. */
const ID_TAG =
  "(?i)^(uu)?id$|(^|[._ -])(user|session)$|" +
  "(user|session|conversation|thread|req|request|trace|span|correlation|message|call|run|job|task)[._ -]?(uu)?id$";

const TAG_TRAITS = sql`arrayMap((name, text) -> (concat(${TAG_PREFIX}, name), text),
  CAST(tags.keys, 'Array(String)'), CAST(tags.values, 'Array(String)'))`;

// The engine unrolls identical arrayJoin expressions once, so `field` and `value` stay paired.
const TRAIT = sql`arrayJoin(arrayConcat(
  [('instance', CAST(instance, 'String')),
   ('max_output_tokens', ifNull(toString(max_output_tokens), '')),
   ('context_window', ifNull(toString(context_window), ''))],
  arrayFilter((trait, name) -> trait.2 != '' AND NOT match(name, ${ID_TAG}), ${TAG_TRAITS}, tags.keys)))`;

/**
 * Counts each turn once for each of its instance, cap, window and tags. Counted apart, their values add up instead of
 * multiplying. A read must name `field` or `value`.
 */
export const TRAITS: Rollup = {
  name: "traits",
  where: IS_TURN,
  finest: HOUR,
  keys: {
    ...PLACE_KEYS,
    ...asStored("purpose", "billing", "outcome", "stop_reason", "judged"),
    field: sql`toLowCardinality(${TRAIT}.1)`,
    value: sql`toLowCardinality(${TRAIT}.2)`,
  },
  measures: { turns: sum(sql`1`) },
};
