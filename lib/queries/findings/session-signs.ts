import { merged } from "@/lib/store/rollups/rollup";
import { rowsOf } from "@/lib/store/rollups/rows";
import { SESSIONS } from "@/lib/store/rollups/sessions";
import { BYTE_SLOTS, PERCENT_SLOTS, SESSION_SIGNS, SITE } from "@/lib/store/rollups/symptoms";
import { aliased, type Sql, sql } from "@/lib/store/sql";
import { floorTo, HOUR } from "@/lib/time/units";
import type { Dataset } from "../dataset";
import { chainHash, LEADS_PER_SITE, type Lead } from "./chain-turns";
import { SITE_FIELDS } from "./pulse";
import type { Timeline } from "./timeline";

/** A session with no turn for this long before the range is taken to begin inside it. */
const LOOK_BACK = HOUR;

/** Few models cost more than a dollar for this many tokens of a session. */
const TOKENS_PER_DOLLAR = 100_000;

export interface SignLimits {
  clipped_turns: number;
  clipped_growth: number;
  first_turn_share: number;
  action_growth: number;
  runaway_calls: number;
  runaway_usd: number;
}

type Sign = "clipped" | "heavy_start" | "growing" | "busy" | "costly";

/** The sessions that began at one site, and for each sign the few that show it most. */
export interface SessionSigns extends Record<Sign, Lead[]> {
  site: number;
  sessions: number;
  /** Those that began inside the range with a known window, and how many of them began heavy. */
  starts: number;
  heavy_starts: number;
  /** Upper quartiles per session. */
  usual_calls: number;
  usual_tokens: number;
  usual_usd: number;
}

type Row = Omit<SessionSigns, Sign> & Record<Sign, [score: number, chain: number, from: number, to: number][]>;

export async function sessionSigns(
  data: Dataset,
  { range, filters }: Timeline,
  limits: SignLimits,
): Promise<SessionSigns[]> {
  const sums = ["turns", "last_ts", "input_sum", "output_sum", "reported_usd", ...Object.keys(SESSION_SIGNS)];
  const scope = { from: floorTo(range.from - LOOK_BACK, HOUR), to: range.to, filters };
  const rows = rowsOf(data, SESSIONS, scope, [...SITE_FIELDS, "session", ...sums]);
  const sessions = sql`(
    SELECT ${chainHash(sql`session`)} AS chain, argMin(${SITE}, opening) AS site, ${aliased(merged(SESSIONS, sums))}
    FROM ${rows} GROUP BY chain)`;

  const began = sql`intDiv(opening, ${PERCENT_SLOTS})`;
  const started = sql`${began} >= ${range.from} AND opening % ${PERCENT_SLOTS} > 0`;
  const heavy = sql`${started} AND opening % ${PERCENT_SLOTS} > ${Math.round(100 * limits.first_turn_share)}`;
  const fullestBytes = sql`(${BYTE_SLOTS - 1} - fullest % ${BYTE_SLOTS})`;
  const tokens = sql`(input_sum + output_sum)`;
  const leads = (score: Sql, condition: Sql, last = sql`last_ts`): Sql =>
    sql`groupArraySortedIf(${LEADS_PER_SITE})([-toFloat64(${score}), toFloat64(chain), toFloat64(${began}), toFloat64(${last} + 1)], ${condition})`;

  const answer = await data.engine.query<Row>(sql`
    SELECT site, ${aliased({
      sessions: sql`count()`,
      starts: sql`countIf(${started})`,
      heavy_starts: sql`countIf(${heavy})`,
      usual_calls: sql`quantileExact(0.75)(toUInt32(tool_turns))`,
      usual_tokens: sql`quantileExact(0.75)(${tokens})`,
      usual_usd: sql`quantileExact(0.75)(reported_usd)`,
      // The request with the most tokens is well short of the largest.
      clipped: leads(
        sql`last_ts`,
        sql`turns >= ${limits.clipped_turns} AND most_bytes >= ${limits.clipped_growth} * ${fullestBytes}`,
      ),
      heavy_start: leads(began, heavy, began),
      growing: leads(
        sql`most_bytes / least_bytes / turns`,
        sql`least_bytes > 0 AND most_bytes >= ${limits.action_growth} * least_bytes`,
      ),
      busy: leads(sql`tool_turns`, sql`tool_turns >= ${limits.runaway_calls}`),
      costly: leads(
        sql`if(${tokens} > 0, ${tokens}, reported_usd)`,
        sql`${tokens} >= ${limits.runaway_usd * TOKENS_PER_DOLLAR} OR (reported_usd > 0 AND reported_usd >= ${limits.runaway_usd})`,
      ),
    })}
    FROM ${sessions} WHERE last_ts >= ${range.from} GROUP BY site`);

  return answer.data.map((row) => {
    const of = (sign: Sign): Lead[] =>
      row[sign].map(([score, chain, from, to]) => ({ score: -score, chain, from, to }));
    return {
      ...row,
      clipped: of("clipped"),
      heavy_start: of("heavy_start"),
      growing: of("growing"),
      busy: of("busy"),
      costly: of("costly"),
    };
  });
}
