import type { IngestReport } from "@/lib/ingest/report";
import { SECOND } from "@/lib/time/units";
import { type Client, refusalOf } from "./client";

/** Posts NDJSON, and gives the first complaint about a record, if any. It throws if the post should be repeated. */
export async function postTurns(client: Client, query: URLSearchParams, lines: string): Promise<string | undefined> {
  const response = await client.request(`/api/v1/turns?${query}`, {
    method: "POST",
    body: lines,
    signal: AbortSignal.timeout(30 * SECOND),
  });
  if (!response.ok && response.status !== 422) throw await refusalOf(response);
  const {
    errors: [error],
    warnings,
  }: IngestReport = await response.json();
  return error ? `Turnlog rejected a turn. ${error.field}: ${error.message}` : warnings[0];
}
