import type { Engine } from "@/lib/store/engine";
import { columns, during, identifier, joined, sql } from "@/lib/store/sql";
import { DAY } from "@/lib/time/units";

const TURNS_LOOKED_AT = 10_000;

export interface Arriving {
  turns: number;
  /** For each field asked about, how many of those turns have it. */
  withField: Record<string, number>;
  startups: number;
  readings: number;
}

/** What a service's latest turns carry, up to a day back from `newest`. */
export async function arrivingFields(
  engine: Engine,
  service: string,
  newest: number,
  fields: readonly string[],
): Promise<Arriving> {
  const has = fields.map((field) => {
    const column = identifier(field);
    // A made-up id starts with ~, and an attempt of 1 is the default.
    if (field === "id") return sql`NOT startsWith(id, '~')`;
    if (field === "attempt") return sql`attempt > 1`;
    return field === "tags" || field === "extra_usage"
      ? sql`notEmpty(${column})`
      : sql`ifNull(toString(${column}), '') != ''`;
  });
  const [latest, startups] = await Promise.all([
    engine.query<{ turns: number; readings: number; counts: number[] }>(sql`
      SELECT countIf(type = 'turn') AS turns, countIf(type = 'context') AS readings,
        [${joined(has.map((condition) => sql`countIf(type = 'turn' AND ${condition})`))}] AS counts
      FROM (SELECT type, ${columns(fields)} FROM turns FINAL
        WHERE ${during({ from: newest - DAY, to: newest + 1 })} AND service = ${service}
        ORDER BY ts DESC, id LIMIT ${TURNS_LOOKED_AT})`),
    engine.query<{ startups: number }>(sql`
      SELECT count() AS startups FROM events FINAL WHERE type = 'startup' AND service = ${service}`),
  ]);
  const { turns = 0, readings = 0, counts = [] } = latest.data[0] ?? {};
  const withField = Object.fromEntries(fields.map((field, index) => [field, counts[index] ?? 0]));
  return { turns, readings, withField, startups: startups.data[0]?.startups ?? 0 };
}
