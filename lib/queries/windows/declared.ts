import { type Declaration, Declarations } from "@/lib/records/declarations";
import { EPOCH_MS, instant, isAmong, sql } from "@/lib/store/sql";
import type { Dataset } from "../dataset";

/** Something that was once declared, with no word of when or by which instance. */
export type DeclaredValue = Pick<Declaration, "type" | "service" | "env" | "route" | "model" | "context_window">;

const DECLARING = sql`type IN ('startup', 'config')`;

export async function declaredValues(data: Dataset, before: number): Promise<DeclaredValue[]> {
  const answer = await data.engine.query<DeclaredValue>(sql`
    SELECT DISTINCT type, service, env, route, model, context_window FROM events
    WHERE ${DECLARING} AND ts < ${instant(before)}`);
  return answer.data;
}

/** Every startup and config, however old, that can bear on these instances. */
export async function declarationsOf(
  data: Dataset,
  processes: readonly { service: string; instance: string }[],
  before: number,
): Promise<Declarations> {
  const pairs = processes.flatMap(({ service, instance }) => [
    [service, instance],
    [service, ""],
  ]);
  const distinct = [...new Map(pairs.map((pair) => [JSON.stringify(pair), pair])).values()];
  const answer = await data.engine.query<Declaration>(sql`
    SELECT type, ${EPOCH_MS} AS ts, id, service, env, instance, route, version, provider, model,
      context_window, max_output_tokens, compact_at
    FROM events FINAL WHERE ${DECLARING} AND ts < ${instant(before)} AND ${isAmong(["service", "instance"], distinct)}`);
  return new Declarations(answer.data);
}
