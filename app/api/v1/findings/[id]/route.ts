import { Failure } from "@/lib/failure";
import { lookUp, NOT_IN_RANGE } from "@/lib/findings/respond";
import { route } from "@/lib/http/route";
import { readParameters } from "@/lib/queries/parameters";
import { datasetOf } from "@/lib/server/app";

export const GET = route<{ id: string }>("read_service", async ({ app, query, params }) => {
  await app.episodes.catchUp();
  const found = await lookUp(app, await datasetOf(app), readParameters(query).selection, params.id);
  if (!found) throw new Failure(404, NOT_IN_RANGE);
  return { ...found.finding, problem: found.problem.id };
});
