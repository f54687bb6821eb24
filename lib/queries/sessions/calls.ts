import type { Declarations } from "@/lib/records/declarations";
import { rawColumnsOf } from "@/lib/store/rollups/rollup";
import { SESSIONS } from "@/lib/store/rollups/sessions";
import { IS_TURN, PROMPT_TOKENS } from "@/lib/store/rollups/turn-facts";
import { aliased, columns, EPOCH_MS, type Sql, sql } from "@/lib/store/sql";
import type { Dataset } from "../dataset";
import { LISTED_COLUMNS, LISTED_FIELDS, type ListedRow, type ListedTurn, makeTurnLister } from "../listed-turn";
import { DOLLARS, dayOf, IS_UNPRICED, priced, tidy } from "../priced";
import { declarationsOf } from "../windows/declared";
import { judgeOf } from "../windows/judged-cells";
import { inSession, type SessionPlace } from "./locate";

/** A turn, or a context reading, in its place in the session. */
export interface Call extends ListedTurn {
  /** Counts from 1. */
  number: number;
  /** How full the window was: its `context_tokens`, or else its `input_tokens`. */
  prompt_tokens: number | null;
  /** Of this call and all before it. Null until one is priced. */
  running_cost_usd: number | null;
  /** The declared window, from the call itself or from the startup in force. */
  declared: number | null;
  mismatched: boolean;
}

type Row = ListedRow & Pick<Call, "number" | "prompt_tokens" | "running_cost_usd">;

const DERIVED = Object.entries(rawColumnsOf(SESSIONS)).filter(
  ([name]) => !(LISTED_FIELDS as readonly string[]).includes(name),
);

/** Logs in whole seconds leave ties, in which a retry follows its first try and context grows. */
export const CALL_ORDER = sql`ts, attempt, ifNull(${PROMPT_TOKENS}, 0), id`;

/** The session's rows with their stored fields, their rates, and the columns of `SESSIONS`. A reading is 0 `turns`. */
export function pricedCalls(data: Dataset, place: SessionPlace): Sql {
  const derived = aliased({ ...Object.fromEntries(DERIVED), turns: IS_TURN, day: dayOf(EPOCH_MS) });
  return priced(
    data,
    place,
    sql`(SELECT ${columns(LISTED_FIELDS)}, ${derived} FROM turns FINAL WHERE ${inSession(place)})`,
  );
}

/** A stretch of the session's calls, oldest first. */
export async function callsOf(data: Dataset, place: SessionPlace, offset: number, limit: number): Promise<Call[]> {
  const answer = await data.engine.query<Row>(sql`
    SELECT ${LISTED_COLUMNS}, row_number() OVER earlier AS number, ${PROMPT_TOKENS} AS prompt_tokens,
      sumOrNullIf(${DOLLARS}, ${IS_TURN} AND NOT ${IS_UNPRICED}) OVER earlier AS running_cost_usd
    FROM ${pricedCalls(data, place)}
    WINDOW earlier AS (ORDER BY ${CALL_ORDER} ROWS UNBOUNDED PRECEDING)
    ORDER BY number LIMIT ${limit} OFFSET ${offset}`);
  const judge = judgeAmong(await declarationsOf(data, processesOf(answer.data), place.to));
  const list = makeTurnLister(data.prices);
  return answer.data.map((row) => {
    const { number, prompt_tokens } = row;
    const { declared, mismatched } = judge(row);
    const running_cost_usd = row.running_cost_usd === null ? null : tidy(row.running_cost_usd);
    return { ...list(row), number, prompt_tokens, running_cost_usd, declared, mismatched };
  });
}

function processesOf(rows: readonly Row[]): { service: string; instance: string }[] {
  return rows.map(({ service, instance }) => ({ service, instance: instance ?? "" }));
}

/** Calls that ran in one place under one window share a judge, which looks up their startups once. */
function judgeAmong(declarations: Declarations): (row: Row) => Pick<Call, "declared" | "mismatched"> {
  const judges = new Map<string, ReturnType<typeof judgeOf>>();
  return (row) => {
    const cell = {
      service: row.service,
      env: row.env ?? "",
      model: row.model ?? "",
      instance: row.instance ?? "",
      route: row.route ?? "",
      version: row.version ?? "",
      runtime: row.context_window,
      own_declared: row.declared_window,
    };
    const key = JSON.stringify(cell);
    const judge = judges.get(key) ?? judgeOf(cell, declarations);
    judges.set(key, judge);
    return judge(row.ts);
  };
}
