import { costCsv } from "@/lib/exports/cost";
import { download } from "@/lib/http/download";
import { route } from "@/lib/http/route";
import { splitOf } from "@/lib/queries/breakdown";
import { COST_SORTS, cost } from "@/lib/queries/cost";
import { withLatency } from "@/lib/queries/latency/latency";
import { oneOf, readParameters, single } from "@/lib/queries/parameters";
import { datasetOf } from "@/lib/server/app";

export const GET = route("read_service", async ({ app, query }) => {
  const parameters = readParameters(query, ["sort", "format"]);
  const sort = oneOf(query, "sort", COST_SORTS);
  const isCsv = oneOf(query, "format", ["json", "csv"]) === "csv";
  // A file has no total to show that rows were left off, so it has them all unless it is told otherwise.
  const limit = isCsv && !single(query, "limit") ? Number.POSITIVE_INFINITY : parameters.limit;
  const data = await datasetOf(app);
  const split = { ...splitOf(data, parameters), limit, sort };
  const figures = await withLatency(data, parameters.selection, split, cost(data, parameters.selection, split));
  return isCsv ? download("cost.csv", "text/csv", costCsv(figures, split, parameters.tz)) : figures;
});
