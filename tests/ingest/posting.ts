import { ingest } from "@/lib/ingest/ingest";
import { listTurns } from "@/lib/queries/turns";
import { datasetOf } from "@/lib/server/app";
import { sourcesOf } from "@/lib/sources/for-ingest";
import { NO_END } from "@/lib/time/units";
import { ndjson } from "../support/server";

/** Posts in this process, as the route does. A list of records goes as NDJSON. */
export async function post(app, body, query = "", { encoding = "", chunkSize = 65_536, service = undefined } = {}) {
  const bytes = Buffer.from(Array.isArray(body) ? ndjson(body) : body);
  async function* chunks() {
    for (let start = 0; start < bytes.length; start += chunkSize) yield bytes.subarray(start, start + chunkSize);
  }
  const sources = await sourcesOf(app, { name: "test", role: "ingest", service });
  return ingest(app.store, chunks(), new URLSearchParams(query), sources, encoding);
}

/** A service's stored turns, oldest first. */
export async function turnsOf(app, service: string) {
  const selection = { from: 0, to: NO_END, filters: { service: [service] } };
  return (await listTurns(await datasetOf(app), selection, {}, 10_000)).turns.reverse();
}
