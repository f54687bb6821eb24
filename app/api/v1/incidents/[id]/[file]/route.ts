import { printableReport } from "@/components/incidents/printable/page";
import { csvOf } from "@/lib/exports/tables";
import { Failure } from "@/lib/failure";
import { download } from "@/lib/http/download";
import { route } from "@/lib/http/route";
import { fromTurnList, listColumns, readEdition, refundColumns, reportOf } from "@/lib/incidents/editions";
import { findIncident } from "@/lib/incidents/incident";
import { markdownOf } from "@/lib/incidents/report/markdown";
import { listedTurns } from "@/lib/queries/incidents/list-pages";
import { listedRefunds } from "@/lib/queries/incidents/refund-lists";

export const GET = route<{ id: string; file: string }>("read", async ({ app, query, params: { id, file } }) => {
  const incident = await findIncident(app.settings, id);
  const edition = readEdition(query, incident);
  const name = `incident-${id}-${edition === "draft" ? edition : `r${edition}`}-${file}`;
  async function* written(layOut: typeof markdownOf): AsyncGenerator<string> {
    yield layOut((await reportOf(app, incident, edition)).report, app.config.publicUrl);
  }

  switch (file) {
    case "report.md":
      return download(name, "text/markdown", written(markdownOf));
    case "report.html":
      return download(name, "text/html", written(printableReport));
    case "report.json":
      return reportOf(app, incident, edition);
    case "turns.csv":
      return download(
        name,
        "text/csv",
        csvOf(await listColumns(app, incident, edition), fromTurnList(app, incident, edition, listedTurns)),
      );
    case "refunds.csv":
      return download(
        name,
        "text/csv",
        csvOf(await refundColumns(app, incident, edition), fromTurnList(app, incident, edition, listedRefunds)),
      );
    default:
      throw new Failure(404, "An incident has report.md, report.html, report.json, turns.csv and refunds.csv.");
  }
});
