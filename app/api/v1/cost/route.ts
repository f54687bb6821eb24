import { route } from "@/lib/http/route";
import { splitOf } from "@/lib/queries/breakdown";
import { cost } from "@/lib/queries/cost";
import { readParameters } from "@/lib/queries/parameters";
import { datasetOf } from "@/lib/server/app";

export const GET = route("read_service", async ({ app, query }) => {
  const parameters = readParameters(query);
  const data = await datasetOf(app);
  return cost(data, parameters.selection, splitOf(data, parameters));
});
