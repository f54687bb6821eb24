import type { IngestReport } from "@/lib/ingest/report";
import { Refusal } from "@/lib/tap/outbox";
import { SECOND } from "@/lib/time/units";
import { type Client, refusalOf } from "./client";

/** Posts NDJSON, and gives the first complaint about a record, if any. It throws if the post should be repeated. */
export async function postTurns(
  client: Pick<Client, "request">,
  query: URLSearchParams,
  lines: string,
  patience = 30 * SECOND,
): Promise<string | undefined> {
  const response = await client.request(`/api/v1/turns?${query}`, {
    method: "POST",
    body: lines,
    signal: AbortSignal.timeout(patience),
  });
  if (!response.ok && response.status !== 422) {
    const retryAfter = Number(response.headers.get("retry-after")) * SECOND || 0;
    throw new Refusal((await refusalOf(response)).message, response.status, retryAfter);
  }
  const { errors, warnings }: Partial<IngestReport> = await response.json();
  const [error] = errors ?? [];
  return error ? `Turnlog rejected a record. ${error.field}: ${error.message}` : warnings?.[0];
}
