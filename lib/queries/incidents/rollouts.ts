import { entriesOf } from "@/lib/records/dimensions";
import { allOf, during, EPOCH_MS, identifier, sql } from "@/lib/store/sql";
import { MINUTE } from "@/lib/time/units";
import type { Dataset, Selection } from "../dataset";

/** Like startups with no longer pause than this between them are one rollout. */
const ONE_ROLLOUT = 30 * MINUTE;
const MOST_ROLLOUTS = 1000;
const SCOPES: readonly string[] = ["env", "service", "route", "instance"];

/** A run of startups, or of config records, that all declare the same. "" is absent. */
export interface Rollout {
  type: "startup" | "config";
  ts: number;
  last_ts: number;
  env: string;
  service: string;
  version: string;
  model: string;
  context_window: number | null;
  max_output_tokens: number | null;
  instances: number;
}

/**
 * Oldest first. Filters on model and version do not apply, since a fix often changes just those, and a record that
 * names no env, route or instance is about all of them.
 */
export async function rollouts(data: Dataset, selection: Selection): Promise<Rollout[]> {
  const inScope = entriesOf(selection.filters)
    .filter(([name]) => SCOPES.includes(name))
    .map(([name, values]) => sql`${identifier(name)} IN ${[...values, ""]}`);
  const alike = sql`type, env, service, version, model, context_window, max_output_tokens`;
  const inOrder = sql`OVER (PARTITION BY ${alike} ORDER BY at, opens DESC ROWS UNBOUNDED PRECEDING)`;
  const answer = await data.engine.query<Rollout>(sql`
    SELECT ${alike}, min(at) AS ts, max(at) AS last_ts, uniqExactIf(instance, instance != '') AS instances FROM (
      SELECT *, sum(opens) ${inOrder} AS run FROM (
        SELECT ${alike}, instance, ${EPOCH_MS} AS at,
          at - lagInFrame(at) OVER (PARTITION BY ${alike} ORDER BY ts ROWS 1 PRECEDING) > ${ONE_ROLLOUT} AS opens
        FROM events FINAL WHERE ${allOf([sql`type IN ('startup', 'config')`, during(selection), ...inScope])}))
    GROUP BY ${alike}, run ORDER BY ts, ${alike} LIMIT ${MOST_ROLLOUTS}`);
  return answer.data;
}
