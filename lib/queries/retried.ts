import { RETRIES } from "@/lib/store/rollups/definitions";
import { merged } from "@/lib/store/rollups/rollup";
import { rowsOf } from "@/lib/store/rollups/rows";
import { aliased, type Sql, sql } from "@/lib/store/sql";
import { NO_END } from "@/lib/time/units";
import type { Dataset } from "./dataset";

/** Adds, to rows with a `request`, what became of that action's retries, whatever the range and filters. */
export function withRetries(data: Dataset, rows: Sql): Sql {
  const retries = rowsOf(data, RETRIES, { from: 0, to: NO_END }, ["request", ...Object.keys(RETRIES.measures)]);
  return sql`${rows} AS attempts LEFT ANY JOIN (
    SELECT request AS retried_request, ${aliased(merged(RETRIES))} FROM ${retries} GROUP BY request
  ) AS retries ON request = retried_request`;
}

/** For a broken turn: a later attempt gave the user a reply. */
export const IS_RECOVERED = sql`(delivered_attempt > attempt)`;

/** For a broken turn: it is the last word on its action, since no later attempt was delivered or broke too. */
export const IS_UNDELIVERED = sql`(delivered_attempt <= attempt AND broken_attempt <= attempt)`;
