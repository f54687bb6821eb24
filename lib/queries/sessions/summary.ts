import { OUTCOMES, type Outcome } from "@/lib/records/outcome";
import { SPLIT_BYTES, SPLIT_OVERHEAD } from "@/lib/store/rollups/requests";
import { IS_TURN, PROMPT_TOKENS } from "@/lib/store/rollups/turn-facts";
import { aliased, identifier, type Sql, sql } from "@/lib/store/sql";
import type { Dataset } from "../dataset";
import { CALL_ORDER, pricedCalls } from "./calls";
import { SESSION_SUMS, type SessionFigures, type SessionSums, sessionFigures } from "./figures";
import type { SessionPlace } from "./locate";

const MOST_NAMES = 10;

interface Details {
  readings: number;
  /** User actions, by `request_id`. Null when no turn has one. */
  actions: number | null;
  calls_per_action: number | null;
  peak_context: number | null;
  /** The most of its runtime window that one call's context took. */
  peak_window_share: number | null;
  first_request_bytes: number | null;
  largest_request_bytes: number | null;
  overhead_share: number | null;
  users: string[];
  routes: string[];
  models: string[];
  versions: string[];
}

/** The whole of one session, however many calls it has. */
export interface SessionSummary extends SessionFigures, Details {
  outcomes: Record<Outcome, number>;
}

function namesOf(field: string): Sql {
  const name = identifier(field);
  return sql`arraySlice(arraySort(groupUniqArrayIf(${name}, ${name} != '')), 1, ${MOST_NAMES})`;
}

const ACTIONS = sql`nullIf(uniqExactIf(request_id, request_id != ''), 0)`;

const DETAILS: Record<keyof Details, Sql> = {
  readings: sql`countIf(NOT ${IS_TURN})`,
  actions: ACTIONS,
  calls_per_action: sql`countIf(request_id != '') / ${ACTIONS}`,
  peak_context: sql`max(${PROMPT_TOKENS})`,
  peak_window_share: sql`max(${PROMPT_TOKENS} / nullIf(context_window, 0))`,
  first_request_bytes: sql`argMin(request_bytes, (${CALL_ORDER}))`,
  largest_request_bytes: sql`max(request_bytes)`,
  overhead_share: sql`sum(${SPLIT_OVERHEAD}) / nullIf(sum(${SPLIT_BYTES}), 0)`,
  users: namesOf("user"),
  routes: namesOf("route"),
  models: namesOf("model"),
  versions: namesOf("version"),
};

type Row = SessionSums & Details & { outcomes: Partial<Record<Outcome, number>> };

export async function summaryOf(data: Dataset, place: SessionPlace): Promise<SessionSummary | undefined> {
  const answer = await data.engine.query<Row>(sql`
    SELECT ${SESSION_SUMS}, ${aliased(DETAILS)}, sumMap(map(toString(outcome), turns)) AS outcomes
    FROM ${pricedCalls(data, place)} HAVING count() > 0`);
  const [row] = answer.data;
  if (!row) return undefined;
  const { turns, judged_turns, broken, retries, first_ts, last_ts, dollars, unpriced, partial, outcomes, ...details } =
    row;
  return {
    ...sessionFigures(row),
    ...details,
    outcomes: Object.fromEntries(OUTCOMES.map((name) => [name, outcomes[name] ?? 0])) as Record<Outcome, number>,
  };
}
