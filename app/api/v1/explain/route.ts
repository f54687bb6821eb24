import { FINDING_PARAMETERS, readFindingTurns } from "@/lib/findings/finding-turns";
import { route } from "@/lib/http/route";
import { explain, readContrast } from "@/lib/queries/explain/explain";
import { readParameters } from "@/lib/queries/parameters";
import { datasetOf } from "@/lib/server/app";

export const GET = route("read_service", async ({ app, query }) => {
  const { selection, limit } = readParameters(query, ["only", ...FINDING_PARAMETERS]);
  const contrast = { ...readContrast(query, selection), turns: await readFindingTurns(app, query, selection) };
  return explain(await datasetOf(app), selection, contrast, limit);
});
