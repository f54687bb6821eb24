import { acknowledgementSchema } from "@/lib/findings/actions";
import { respond, undo } from "@/lib/findings/respond";
import { readJson } from "@/lib/http/body";
import { route } from "@/lib/http/route";
import { readParameters } from "@/lib/queries/parameters";
import { datasetOf } from "@/lib/server/app";

export const POST = route<{ id: string }>("respond", async ({ app, request, query, params, caller, changed }) => {
  const { note } = await readJson(request, acknowledgementSchema);
  const how = { by: caller.name, note };
  const { finding, covered } = await respond(
    app,
    await datasetOf(app),
    readParameters(query).selection,
    params.id,
    "acknowledge",
    how,
  );
  changed(`Acknowledged: ${finding.title}`);
  return { ids: covered.map(({ id }) => id) };
});

export const DELETE = route<{ id: string }>("respond", async ({ app, query, params, changed }) => {
  const ids = await undo(app, await datasetOf(app), readParameters(query).selection, params.id, "acknowledge");
  changed(`Withdrew the acknowledgement of the finding ${params.id}`);
  return { ids };
});
