import { compareSides } from "@/lib/compare/compare";
import { readBy, readSides, SIDE_PARAMETERS } from "@/lib/compare/sides";
import { Failure } from "@/lib/failure";
import { route } from "@/lib/http/route";
import { readParameters } from "@/lib/queries/parameters";
import { datasetOf } from "@/lib/server/app";

export const GET = route("read_service", async ({ app, query }) => {
  const parameters = readParameters(query, SIDE_PARAMETERS);
  const data = await datasetOf(app);
  const sides = await readSides(data, query, parameters);
  if (!sides) throw new Failure(404, `These turns have no two values of ${readBy(query)} to compare.`);
  return compareSides(data, sides);
});
