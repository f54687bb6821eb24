import { route } from "@/lib/http/route";
import { detailOf, listSources } from "@/lib/sources/sources";

/** Services that are asked for by name come with their fields, samples and mapping. */
export const GET = route("read_service", async ({ app, query }) => {
  const named = query.getAll("service");
  const sources = await listSources(app, named);
  return { sources: named.length > 0 ? await Promise.all(sources.map((source) => detailOf(app, source))) : sources };
});
