import { printableReport } from "@/components/incidents/printable/page";
import { route } from "@/lib/http/route";
import { readEdition } from "@/lib/incidents/editions";
import { findIncident } from "@/lib/incidents/incident";
import { previewShare } from "@/lib/incidents/shares";

export const GET = route<{ id: string }>("respond", async ({ app, query, params: { id } }) => {
  const incident = await findIncident(app.settings, id);
  const edition = readEdition(query, incident);
  const { report } = await previewShare(app, incident, edition === "draft" ? undefined : edition);
  return new Response(printableReport(report), {
    headers: { "content-type": "text/html; charset=utf-8", "cache-control": "no-store" },
  });
});
