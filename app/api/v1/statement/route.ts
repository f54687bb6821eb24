import { download } from "@/lib/http/download";
import { route } from "@/lib/http/route";
import { oneOf } from "@/lib/queries/parameters";
import { datasetOf } from "@/lib/server/app";
import { statementCsv } from "@/lib/statement/csv";
import { readStatementParameters } from "@/lib/statement/parameters";
import { readStatement } from "@/lib/statement/statement";

export const GET = route("read_service", async ({ app, query }) => {
  const parameters = readStatementParameters(query, ["format"]);
  const isCsv = oneOf(query, "format", ["json", "csv"]) === "csv";
  const statement = await readStatement(await datasetOf(app), app.settings, parameters);
  return isCsv ? download(`statement-${statement.month}.csv`, "text/csv", statementCsv(statement)) : statement;
});
