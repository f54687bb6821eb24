import { route } from "@/lib/http/route";
import { freeze } from "@/lib/incidents/freeze";
import { findIncident } from "@/lib/incidents/incident";

export const POST = route<{ id: string }>("respond", async ({ app, caller, changed, params: { id } }) => {
  const revision = await freeze(app, await findIncident(app.settings, id), caller.name);
  changed(`Froze incident ${id} as revision ${revision.number}`);
  return revision;
});
