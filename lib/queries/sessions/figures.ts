import { merged } from "@/lib/store/rollups/rollup";
import { rowsOf } from "@/lib/store/rollups/rows";
import { SESSIONS } from "@/lib/store/rollups/sessions";
import { aliased, type Sql, sql } from "@/lib/store/sql";
import { iso } from "@/lib/time/units";
import type { Dataset, Selection } from "../dataset";
import {
  DOLLARS,
  dayOf,
  IS_PARTIAL,
  IS_UNPRICED,
  PRICED_BY,
  PRICED_SUMS,
  priced,
  type Spend,
  spendOf,
} from "../priced";

const COUNTED = ["turns", "judged_turns", "broken", "retries", "first_ts", "last_ts"] as const;

export interface SessionFigures extends Spend {
  /** Only these can be seen to be broken. */
  judged_turns: number;
  broken_turns: number;
  retries: number;
  first_seen: string;
  last_seen: string;
}

export type SessionSums = Record<(typeof COUNTED)[number] | "dollars" | "unpriced" | "partial", number>;

/** The select list that sums priced rows. */
export const SESSION_SUMS: Sql = aliased({
  ...merged(SESSIONS, COUNTED),
  dollars: sql`sumIf(${DOLLARS}, turns > 0)`,
  unpriced: sql`sumIf(turns, ${IS_UNPRICED})`,
  partial: sql`sumIf(turns, ${IS_PARTIAL})`,
});

/** Rows that each stand for some of one session's selected turns. */
export function sessionRows(data: Dataset, selection: Selection): Sql {
  return rowsOf(data, SESSIONS, selection, ["service", "session", ...COUNTED, ...PRICED_BY, ...PRICED_SUMS]);
}

export function pricedSessionRows(data: Dataset, selection: Selection): Sql {
  return priced(data, selection, sql`(SELECT *, ${dayOf(sql`at`)} AS day FROM ${sessionRows(data, selection)})`);
}

export function sessionFigures(sums: SessionSums): SessionFigures {
  return {
    ...spendOf(sums.turns, sums.dollars, sums.unpriced, sums.partial),
    judged_turns: sums.judged_turns,
    broken_turns: sums.broken,
    retries: sums.retries,
    first_seen: iso(sums.first_ts),
    last_seen: iso(sums.last_ts),
  };
}
