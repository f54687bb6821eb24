import { route } from "@/lib/http/route";
import { splitOf } from "@/lib/queries/breakdown";
import { withLatency } from "@/lib/queries/latency/latency";
import { readParameters } from "@/lib/queries/parameters";
import { truncation } from "@/lib/queries/truncation";
import { datasetOf } from "@/lib/server/app";

export const GET = route("read_service", async ({ app, query }) => {
  const parameters = readParameters(query);
  const data = await datasetOf(app);
  const split = splitOf(data, parameters);
  return withLatency(data, parameters.selection, split, truncation(data, parameters.selection, split));
});
