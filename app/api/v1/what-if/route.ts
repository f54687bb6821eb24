import { readThresholds, thresholdsAmong } from "@/lib/findings/thresholds";
import { route } from "@/lib/http/route";
import { readParameters } from "@/lib/queries/parameters";
import { readCaps, whatIf } from "@/lib/queries/what-if";
import { datasetOf } from "@/lib/server/app";

export const GET = route("read_service", async ({ app, query }) => {
  const { selection } = readParameters(query, ["cap"]);
  const caps = readCaps(query);
  const [data, limits] = await Promise.all([datasetOf(app), readThresholds(app.settings)]);
  const threshold = thresholdsAmong(limits, selection.filters.service).truncation_rate;
  return whatIf(data, selection, { caps: () => caps, threshold, limits });
});
