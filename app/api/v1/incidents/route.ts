import { readJson } from "@/lib/http/body";
import { route } from "@/lib/http/route";
import { listIncidents, openIncident } from "@/lib/incidents/incident";
import { newIncidentSchema, readIncident } from "@/lib/incidents/input";
import { HIGHEST_LIMIT, wholeNumber } from "@/lib/queries/parameters";

export const GET = route("read", async ({ app, query }) => ({
  incidents: await listIncidents(app.settings, wholeNumber(query, "limit", 1, HIGHEST_LIMIT) ?? 100),
}));

export const POST = route("respond", async ({ app, request, caller, changed }) => {
  const incident = await openIncident(
    app.settings,
    readIncident(await readJson(request, newIncidentSchema)),
    caller.name,
  );
  changed(`Opened incident ${incident.id}`);
  return incident;
});
