import { route } from "@/lib/http/route";
import { readParameters } from "@/lib/queries/parameters";
import { windows } from "@/lib/queries/windows/windows";
import { datasetOf } from "@/lib/server/app";

export const GET = route("read_service", async ({ app, query }) => {
  const { selection, groupBy, limit } = readParameters(query);
  const rows = await windows(await datasetOf(app), selection, groupBy.includes("instance"));
  return { rows: rows.slice(0, limit), total_rows: rows.length };
});
