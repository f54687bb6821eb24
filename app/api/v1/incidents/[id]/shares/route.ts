import { readJson } from "@/lib/http/body";
import { route } from "@/lib/http/route";
import { findIncident } from "@/lib/incidents/incident";
import { createShare, listShares, shareSchema } from "@/lib/incidents/shares";

export const GET = route<{ id: string }>("read", async ({ app, params: { id } }) => ({
  shares: await listShares(app.settings, (await findIncident(app.settings, id)).id),
}));

export const POST = route<{ id: string }>("respond", async ({ app, request, caller, changed, params: { id } }) => {
  const share = await readJson(request, shareSchema);
  const link = await createShare(app, await findIncident(app.settings, id), share, caller.name);
  changed(`Shared revision ${link.revision} of incident ${id} until ${link.expires_at}`);
  return link;
});
