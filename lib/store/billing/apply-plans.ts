import { HOUR, NO_END, type Span } from "@/lib/time/units";
import type { Engine } from "../engine";
import { during, EPOCH_MS, type Sql, sql } from "../sql";
import { IS_PLAN, UNHURRIED } from "./table";

/** Refunds wait while a stretch is rewritten, so each is kept to a second or two. */
const TURNS_AT_ONCE = 300_000;

function isPending(upTo: number): Sql {
  return sql`${IS_PLAN} AND NOT applied AND written <= ${upTo}`;
}

/** The plan that counts is the later of the user's last for the turn's env, and their last for all. */
const PLAN_AT_TURN = sql`if(env_plan != '' AND env_since >= all_since, env_plan, all_plan)`;

/** The turns in a span whose label is not what their user's plans now say, each with that `plan`. */
function mislabelled(upTo: number, span: Span): Sql {
  const users = sql`SELECT service, user FROM billing_records FINAL WHERE ${isPending(upTo)}`;
  const plans = sql`billing_records FINAL WHERE ${IS_PLAN} AND (service, user) IN (${users})`;
  return sql`(SELECT stored.*, ${PLAN_AT_TURN} AS plan FROM (
      SELECT * FROM turns FINAL WHERE ${during(span)} AND type = 'turn' AND (billing = '' OR by_plan)
        AND user IN (SELECT user FROM (${users}))
    ) AS stored
    ASOF LEFT JOIN (
      SELECT service AS all_service, user AS all_user, ts AS all_since, billing AS all_plan FROM ${plans} AND env = ''
    ) AS for_all ON service = all_service AND user = all_user AND ts >= all_since
    ASOF LEFT JOIN (
      SELECT service AS env_service, user AS env_user, env AS env_name, ts AS env_since, billing AS env_plan
      FROM ${plans} AND env != ''
    ) AS for_env ON service = env_service AND user = env_user AND env = env_name AND ts >= env_since
    WHERE plan != '' AND plan != billing)`;
}

/** The stretches of history that the pending plans change, newest first, since those are looked at most. */
export async function findStretches(engine: Engine, upTo: number): Promise<Span[]> {
  const { data: pending } = await engine.query<{ since: number }>(sql`
    SELECT min(${EPOCH_MS}) AS since FROM billing_records FINAL WHERE ${isPending(upTo)} HAVING count() > 0`);
  if (!pending[0]) return [];
  const { data: hours } = await engine.query<{ hour: number; turns: number }>(sql`
    SELECT intDiv(${EPOCH_MS}, ${HOUR}) * ${HOUR} AS hour, count() AS turns
    FROM ${mislabelled(upTo, { from: pending[0].since, to: NO_END })} GROUP BY hour ORDER BY hour DESC ${UNHURRIED}`);
  const stretches: (Span & { turns: number })[] = [];
  for (const { hour, turns } of hours) {
    const last = stretches.at(-1);
    if (last && last.turns + turns <= TURNS_AT_ONCE) Object.assign(last, { from: hour, turns: last.turns + turns });
    else stretches.push({ from: hour, to: hour + HOUR, turns });
  }
  return stretches;
}

/** Safe to repeat. A resend that has come meanwhile outranks the copies, which are one revision above their rows. */
export function relabelStretch(engine: Engine, upTo: number, span: Span): Promise<void> {
  return engine.run(sql`INSERT INTO turns
    SELECT * EXCEPT (plan) REPLACE (plan AS billing, true AS by_plan, revision + 1 AS revision)
    FROM ${mislabelled(upTo, span)} ${UNHURRIED}`);
}

export function markPlansApplied(engine: Engine, upTo: number): Promise<void> {
  return engine.run(sql`INSERT INTO billing_records SELECT * REPLACE (true AS applied)
    FROM (SELECT * FROM billing_records FINAL WHERE ${isPending(upTo)}) ${UNHURRIED}`);
}
