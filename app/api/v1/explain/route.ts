import { route } from "@/lib/http/route";
import { explain, readContrast } from "@/lib/queries/explain/explain";
import { readParameters } from "@/lib/queries/parameters";
import { datasetOf } from "@/lib/server/app";

export const GET = route("read_service", async ({ app, query }) => {
  const { selection, limit } = readParameters(query, ["only"]);
  const contrast = readContrast(query, selection);
  return explain(await datasetOf(app), selection, contrast, limit);
});
