import { type Declaration, Declarations } from "@/lib/records/declarations";
import { EPOCH_MS, instant, manyTexts, sql } from "@/lib/store/sql";
import type { Dataset } from "../dataset";

/** Something that was once declared, with no word of when or by which instance. */
export type DeclaredValue = Pick<Declaration, "type" | "service" | "env" | "route" | "model" | "context_window">;

const DECLARING = sql`type IN ('startup', 'config')`;

export async function declaredValues(data: Dataset, before: number): Promise<DeclaredValue[]> {
  // Written in terms of the table's projection, so that the engine does not read every pod's every start.
  const answer = await data.engine.query<DeclaredValue>(sql`
    SELECT type, service, env, route, model, context_window FROM events WHERE ${DECLARING}
    GROUP BY ALL HAVING min(ts) < ${instant(before)}`);
  return answer.data;
}

/** Every startup and config, however old, that can bear on these instances. */
export async function declarationsOf(
  data: Dataset,
  processes: readonly { service: string; instance: string }[],
  before: number,
): Promise<Declarations> {
  if (processes.length === 0) return new Declarations([]);
  // Two lists may admit a few others, but are matched several times faster than one of pairs.
  const services = [...new Set(processes.map(({ service }) => service))];
  const instances = manyTexts(new Set(["", ...processes.map(({ instance }) => instance)]));
  const answer = await data.engine.query<Declaration>(sql`
    SELECT type, ${EPOCH_MS} AS ts, id, service, env, instance, route, version, provider, model,
      context_window, max_output_tokens, compact_at
    FROM events FINAL WHERE ${DECLARING} AND ts < ${instant(before)}
      AND service IN ${services} AND instance IN ${instances}`);
  return new Declarations(answer.data);
}
