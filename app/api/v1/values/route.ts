import { route } from "@/lib/http/route";
import { dimensionParameter, readParameters, single } from "@/lib/queries/parameters";
import { tagNames, valuesOf } from "@/lib/queries/values";
import { datasetOf } from "@/lib/server/app";

export const GET = route("read", async ({ app, query }) => {
  const { selection, limit } = readParameters(query, ["field", "search"]);
  const field = single(query, "field") ?? "";
  const data = await datasetOf(app);
  if (field === "tags") return { names: await tagNames(data, selection) };
  return {
    values: await valuesOf(data, selection, dimensionParameter("field", field), single(query, "search") ?? "", limit),
  };
});
