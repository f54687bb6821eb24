import { may } from "@/lib/auth/roles";
import { Failure } from "@/lib/failure";
import { readJson } from "@/lib/http/body";
import { route } from "@/lib/http/route";
import { deleteIncident } from "@/lib/incidents/editions";
import { changeIncident, findIncident } from "@/lib/incidents/incident";
import { incidentChangeSchema, readIncident } from "@/lib/incidents/input";

export const GET = route<{ id: string }>("read", ({ app, params: { id } }) => findIncident(app.settings, id));

export const PATCH = route<{ id: string }>("respond", async ({ app, request, changed, params: { id } }) => {
  const change = await readJson(request, incidentChangeSchema);
  changed(`Edited incident ${id}`);
  return changeIncident(app.settings, id, readIncident(change, await findIncident(app.settings, id)));
});

export const DELETE = route<{ id: string }>("respond", async ({ app, caller, changed, params: { id } }) => {
  const { revisions } = await findIncident(app.settings, id);
  if (revisions.length > 0 && !may(caller, "admin"))
    throw new Failure(403, "Only an admin may delete a frozen incident.");
  await deleteIncident(app, id);
  changed(`Deleted incident ${id}`);
  return { id };
});
