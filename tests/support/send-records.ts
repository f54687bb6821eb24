import { ingest } from "@/lib/ingest/ingest";
import { ndjson } from "./server";

/** Takes records, which must all be accepted, through ingest in this process. */
export async function sendRecords(app, records: readonly unknown[]): Promise<void> {
  async function* body() {
    yield Buffer.from(ndjson(records));
  }
  const report = await ingest(app.store, body(), new URLSearchParams());
  if (report.accepted !== records.length) throw new Error(`Not all were accepted: ${JSON.stringify(report)}`);
  // A server does this in the background.
  await app.store.billing.applyPlans();
}
