import { route } from "@/lib/http/route";
import { splitOf } from "@/lib/queries/breakdown";
import { readParameters } from "@/lib/queries/parameters";
import { truncation } from "@/lib/queries/truncation";
import { datasetOf } from "@/lib/server/app";

export const GET = route("read_service", async ({ app, query }) => {
  const parameters = readParameters(query);
  const data = await datasetOf(app);
  return truncation(data, parameters.selection, splitOf(data, parameters));
});
