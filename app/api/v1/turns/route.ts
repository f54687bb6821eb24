import { csvOf, ndjsonOf } from "@/lib/exports/tables";
import { TURN_COLUMNS } from "@/lib/exports/turns";
import { FINDING_PARAMETERS, readFindingTurns } from "@/lib/findings/finding-turns";
import { download } from "@/lib/http/download";
import { postRecords } from "@/lib/http/post-records";
import { route } from "@/lib/http/route";
import { expectation, readParameters, single } from "@/lib/queries/parameters";
import { readTurnSearch, TURN_PARAMETERS } from "@/lib/queries/turn-search";
import { allTurns, listTurns } from "@/lib/queries/turns";
import { datasetOf } from "@/lib/server/app";

export const POST = route("ingest", postRecords);

export const GET = route("read_service", async ({ app, query }) => {
  const { selection, limit } = readParameters(query, [...TURN_PARAMETERS, ...FINDING_PARAMETERS, "format"]);
  const search = { ...readTurnSearch(query), sets: await readFindingTurns(app, query, selection) };
  const format = single(query, "format") ?? "json";
  const data = await datasetOf(app);
  if (format === "json") return listTurns(data, selection, search, limit);

  const pages = allTurns(data, selection, search);
  if (format === "csv") return download("turns.csv", "text/csv", csvOf(TURN_COLUMNS, pages));
  if (format === "ndjson") return download("turns.ndjson", "application/x-ndjson", ndjsonOf(pages));
  throw expectation("format", "json, csv or ndjson", format);
});
