import { TOTALS } from "@/lib/store/rollups/definitions";
import { merged } from "@/lib/store/rollups/rollup";
import { rowsOf } from "@/lib/store/rollups/rows";
import { aliased, sql } from "@/lib/store/sql";
import type { Dataset, Selection } from "./dataset";

const COUNTED = [
  "text_length",
  "output_tokens",
  "input_tokens",
  "max_output_tokens",
  "context_window",
  "request_id",
] as const;
export type ArrivingField = (typeof COUNTED)[number] | "stop_reason" | "billing";

/** How many of a service's turns carry each field that the audits lean on. */
export type ServiceCompleteness = { service: string; turns: number; last_ts: number } & Record<
  `with_${ArrivingField}`,
  number
>;

export interface Completeness {
  total: ServiceCompleteness | undefined;
  services: ServiceCompleteness[];
}

const MOST_SERVICES = 50;

export async function completeness(data: Dataset, selection: Selection): Promise<Completeness> {
  const sums = ["turns", "last_ts", ...COUNTED.map((field) => `with_${field}`)];
  const rows = rowsOf(data, TOTALS, selection, ["service", "stop_reason", "billing", ...sums]);
  const answer = await data.engine.query<ServiceCompleteness>(sql`
    SELECT service, ${aliased(merged(TOTALS, sums))},
      sumIf(turns, stop_reason != '') AS with_stop_reason, sumIf(turns, billing != '') AS with_billing
    FROM ${rows} GROUP BY service WITH TOTALS ORDER BY sum(turns) DESC, service LIMIT ${MOST_SERVICES}`);
  return { total: answer.data.length > 0 ? answer.totals : undefined, services: answer.data };
}
