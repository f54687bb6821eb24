import type { Engine } from "@/lib/store/engine";
import { deleteRows } from "@/lib/store/shards";
import { allOf, during, EPOCH_MS, sql } from "@/lib/store/sql";
import type { Span } from "@/lib/time/units";

/** What a provider billed for one model on one UTC day. An empty service or env stands for all. */
export interface DayTotal {
  day: number;
  provider: string;
  model: string;
  /** The provider's other names for the model. */
  aliases: string[];
  service: string;
  env: string;
  usd: number;
  byok_usd: number;
  requests: number | null;
}

/**
 * Two tables that split a model's day by different columns, say by endpoint and by API key, each hold all of it.
 * So only rows that are split like the last to arrive count.
 */
export async function readDailyTotals(engine: Engine, span: Span): Promise<DayTotal[]> {
  const { data } = await engine.query<DayTotal>(sql`
    SELECT day, provider, model, service, env, groupUniqArrayIf(model_alias, model_alias != '') AS aliases,
      sum(cost_usd) AS usd, sum(ifNull(byok_usd, 0)) AS byok_usd, sum(calls) AS requests
    FROM (
      SELECT *, max(sent) OVER (PARTITION BY day, provider, model, service, env) AS last_sent
      FROM (
        SELECT ${EPOCH_MS} AS day, provider, model, service, env, model_alias, cost_usd, byok_usd, requests AS calls,
          max(revision) OVER (PARTITION BY ts, provider, model, service, env, layout) AS sent
        FROM daily_totals FINAL WHERE ${during(span)}))
    WHERE sent = last_sent GROUP BY day, provider, model, service, env ORDER BY day, provider, model, service, env`);
  return data;
}

/** Removes a provider's totals, of one service or of all, and tells how many rows there were. */
export async function removeDailyTotals(
  engine: Engine,
  span: Span,
  { provider, service }: { provider: string; service?: string },
): Promise<number> {
  const chosen = allOf([during(span), sql`provider = ${provider}`, service !== undefined && sql`service = ${service}`]);
  const { data } = await engine.query<{ rows: number }>(
    sql`SELECT count() AS rows FROM daily_totals FINAL WHERE ${chosen}`,
  );
  const rows = data[0]?.rows ?? 0;
  if (rows > 0) await deleteRows(engine, "daily_totals", chosen);
  return rows;
}
