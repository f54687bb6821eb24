import { route } from "@/lib/http/route";
import { readParameters } from "@/lib/queries/parameters";
import { listSessions, readSessionOrder } from "@/lib/queries/sessions/list";
import { datasetOf } from "@/lib/server/app";

export const GET = route("read_service", async ({ app, query }) => {
  const { selection, limit } = readParameters(query, ["sort"]);
  const order = readSessionOrder(query);
  return listSessions(await datasetOf(app), selection, order, limit);
});
