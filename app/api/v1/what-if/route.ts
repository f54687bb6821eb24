import { route } from "@/lib/http/route";
import { readParameters } from "@/lib/queries/parameters";
import { readCaps, whatIf } from "@/lib/queries/what-if";
import { datasetOf } from "@/lib/server/app";

export const GET = route("read_service", async ({ app, query }) => {
  const { selection } = readParameters(query, ["cap"]);
  const caps = readCaps(query);
  return whatIf(await datasetOf(app), selection, caps);
});
