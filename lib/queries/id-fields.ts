import type { Engine } from "@/lib/store/engine";
import { matching } from "@/lib/store/filters";
import { IS_RECORD } from "@/lib/store/rollups/turn-facts";
import { during, identifier, joined, sql } from "@/lib/store/sql";
import { DAY } from "@/lib/time/units";

/** Turns are compared and rolled up by these, so each should have few values. Instances and tags may have many. */
const NAMING_FIELDS = ["env", "service", "route", "version", "provider", "model"] as const;

const TURNS_LOOKED_AT = 50_000;
const LEAST_VALUES = 100;
const MOST_LISTED = 20;

/** A UUID, a word with a digit in it, or one too long to be a word. */
const ID = "[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}|[0-9A-Za-z]*[0-9][0-9A-Za-z]*|[A-Za-z]{20,}";

export interface IdField {
  /** "" where the field is the service itself. */
  service: string;
  field: (typeof NAMING_FIELDS)[number];
  /** What its values have in common, with * for the rest, such as `/chats/*`. */
  pattern: string;
  values: number;
}

/** Fields with many values that differ only in an id, among the latest turns of the day up to `newest`. */
export async function findIdFields(engine: Engine, services: readonly string[], newest: number): Promise<IdField[]> {
  const pairs = NAMING_FIELDS.map((field) => sql`(${field}, CAST(${identifier(field)}, 'String'))`);
  const fields = joined(NAMING_FIELDS.map(identifier));
  const answer = await engine.query<IdField>(sql`
    SELECT owner AS service, pair.1 AS field, replaceRegexpAll(pair.2, ${ID}, '*') AS pattern, count() AS "values"
    FROM (
      SELECT DISTINCT arrayJoin([${joined(pairs)}]) AS pair, if(pair.1 = 'service', '', CAST(service, 'String')) AS owner
      FROM (SELECT DISTINCT * FROM (
        SELECT ${fields} FROM turns
        WHERE ${during({ from: newest - DAY, to: newest + 1 })} AND ${IS_RECORD}
          AND ${matching(services.length > 0 ? { service: services } : {})}
        ORDER BY ts DESC LIMIT ${TURNS_LOOKED_AT})))
    GROUP BY ALL HAVING count() >= ${LEAST_VALUES} ORDER BY count() DESC, owner, field, pattern LIMIT ${MOST_LISTED}`);
  return answer.data;
}
