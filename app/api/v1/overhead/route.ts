import { route } from "@/lib/http/route";
import { readParameters } from "@/lib/queries/parameters";
import { overhead } from "@/lib/queries/sessions/overhead";
import { datasetOf } from "@/lib/server/app";

export const GET = route("read", async ({ app, query }) => {
  const { selection, limit } = readParameters(query);
  return overhead(await datasetOf(app), selection, limit);
});
