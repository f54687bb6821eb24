import { ingest } from "@/lib/ingest/ingest";
import { chunksOf } from "./body";
import type { Call } from "./route";

export async function postRecords({ app, request, query }: Call): Promise<Response> {
  const report = await ingest(app.store, chunksOf(request), query);
  return Response.json(report, { status: report.rejected > 0 && report.accepted === 0 ? 422 : 200 });
}
