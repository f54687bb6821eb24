import type { Filters } from "@/lib/records/dimensions";
import { rowsOf } from "@/lib/store/rollups/rows";
import { WINDOWS } from "@/lib/store/rollups/windows";
import { sql } from "@/lib/store/sql";
import type { Dataset } from "../dataset";

const MOST_RELEASES = 10_000;

/** One version of one service, with the times of its first and last turns. */
export interface Release {
  service: string;
  version: string;
  first_seen: number;
  last_seen: number;
}

const NATURAL = new Intl.Collator("en", { numeric: true });

/** Those that began before `to`, newest first. All history is read, since in a range two that both ran would tie. */
export async function listReleases(data: Dataset, filters: Filters, to: number): Promise<Release[]> {
  const rows = rowsOf(data, WINDOWS, { from: 0, to, filters }, ["service", "version", "first_ts", "last_ts"]);
  const answer = await data.engine.query<Release>(sql`
    SELECT service, version, min(first_ts) AS first_seen, max(last_ts) AS last_seen FROM ${rows}
    WHERE version != '' GROUP BY service, version ORDER BY first_seen DESC, service LIMIT ${MOST_RELEASES}`);
  return answer.data.sort((a, b) => b.first_seen - a.first_seen || NATURAL.compare(b.version, a.version));
}
