import { muteSchema } from "@/lib/findings/actions";
import { respond, undo } from "@/lib/findings/respond";
import { readJson } from "@/lib/http/body";
import { route } from "@/lib/http/route";
import { readParameters } from "@/lib/queries/parameters";
import { datasetOf } from "@/lib/server/app";
import { duration } from "@/lib/text/times";

export const POST = route<{ id: string }>("respond", async ({ app, request, query, params, caller, changed }) => {
  const { reason, for: length } = await readJson(request, muteSchema);
  const how = { by: caller.name, note: reason, length };
  const { finding, covered } = await respond(
    app,
    await datasetOf(app),
    readParameters(query).selection,
    params.id,
    "mute",
    how,
  );
  changed(`Muted ${length ? `for ${duration(length)}` : "for good"}: ${finding.title}`);
  return { ids: covered.map(({ id }) => id) };
});

export const DELETE = route<{ id: string }>("respond", async ({ app, query, params, changed }) => {
  const ids = await undo(app, await datasetOf(app), readParameters(query).selection, params.id, "mute");
  changed(`Unmuted the finding ${params.id}`);
  return { ids };
});
