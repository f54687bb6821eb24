import { merged } from "@/lib/store/rollups/rollup";
import { rowsOf, type Scope } from "@/lib/store/rollups/rows";
import { SESSIONS } from "@/lib/store/rollups/sessions";
import { aliased, type Sql, sql } from "@/lib/store/sql";
import { iso, type Span } from "@/lib/time/units";
import type { Dataset } from "../dataset";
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

const COUNTED = ["turns", "broken", "retries", "first_ts", "last_ts"] as const;

export interface SessionFigures extends Spend {
  broken_turns: number;
  retries: number;
  first_seen: string;
  last_seen: string;
}

export type SessionSums = Record<(typeof COUNTED)[number] | "dollars" | "unpriced" | "partial", number>;

/** The select list that sums `sessionRows`. */
export const SESSION_SUMS: Sql = aliased({
  ...merged(SESSIONS, COUNTED),
  dollars: sql`sumIf(${DOLLARS}, turns > 0)`,
  unpriced: sql`sumIf(turns, ${IS_UNPRICED})`,
  partial: sql`sumIf(turns, ${IS_PARTIAL})`,
});

/** Priced rows of the turns that have a session, with the further columns `names`. */
export function sessionRows(data: Dataset, scope: Scope & Span, names: readonly string[] = []): Sql {
  const rows = rowsOf(data, SESSIONS, scope, [
    "service",
    "session",
    ...COUNTED,
    ...PRICED_BY,
    ...PRICED_SUMS,
    ...names,
  ]);
  return priced(data, scope, sql`(SELECT *, ${dayOf(sql`at`)} AS day FROM ${rows})`);
}

export function sessionFigures(sums: SessionSums): SessionFigures {
  return {
    ...spendOf(sums.turns, sums.dollars, sums.unpriced, sums.partial),
    broken_turns: sums.broken,
    retries: sums.retries,
    first_seen: iso(sums.first_ts),
    last_seen: iso(sums.last_ts),
  };
}
