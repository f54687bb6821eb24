import type { Engine } from "@/lib/store/engine";
import { allOf, EPOCH_MS, sql } from "@/lib/store/sql";
import { iso } from "@/lib/time/units";

export interface UserTurns {
  service: string;
  /** With any context readings that name the user. */
  turns: number;
  first: string;
  last: string;
}

/** All that is stored under one user id, by service. */
export async function userTurns(engine: Engine, user: string, service?: string): Promise<UserTurns[]> {
  const { data } = await engine.query<{ service: string; turns: number; first: number; last: number }>(sql`
    SELECT service, count() AS turns, min(${EPOCH_MS}) AS first, max(${EPOCH_MS}) AS last FROM turns FINAL
    WHERE ${allOf([sql`user = ${user}`, service !== undefined && sql`service = ${service}`])}
    GROUP BY service ORDER BY turns DESC, service`);
  return data.map((row) => ({ ...row, first: iso(row.first), last: iso(row.last) }));
}
