import { Failure, isFailure } from "@/lib/failure";
import { ingest } from "@/lib/ingest/ingest";
import { countedIngest } from "@/lib/metrics/ingest-counts";
import { sourcesOf } from "@/lib/sources/for-ingest";
import { inLane } from "@/lib/store/lanes";
import { chunksOf } from "./body";
import type { Call } from "./route";

/** A sender that hangs up is no fault of the server's, and no damage to its compression. */
export async function* bodyOf(request: Request): AsyncGenerator<Uint8Array> {
  try {
    yield* chunksOf(request);
  } catch (error) {
    if (isFailure(error)) throw error;
    throw new Failure(400, "The connection closed before the body was complete.");
  }
}

export async function postRecords({ app, request, query, caller }: Call): Promise<Response> {
  const encoding = request.headers.get("content-encoding") ?? "";
  const report = await countedIngest(app, () =>
    inLane("ingest", async () => ingest(app.store, bodyOf(request), query, await sourcesOf(app, caller), encoding)),
  );
  return Response.json(report, { status: report.rejected > 0 && report.accepted === 0 ? 422 : 200 });
}
