import { route } from "@/lib/http/route";
import { readParameters } from "@/lib/queries/parameters";
import { routeSizes, withActions } from "@/lib/queries/sessions/overhead";
import { datasetOf } from "@/lib/server/app";

export const GET = route("read_service", async ({ app, query }) => {
  const { selection, limit } = readParameters(query);
  const data = await datasetOf(app);
  return withActions(data, selection, await routeSizes(data, selection, limit));
});
