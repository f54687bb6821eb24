import { readJson } from "@/lib/http/body";
import { route } from "@/lib/http/route";
import { findIncident } from "@/lib/incidents/incident";
import { addNote, noteSchema } from "@/lib/incidents/notes";

export const POST = route<{ id: string }>("respond", async ({ app, request, caller, changed, params: { id } }) => {
  const note = await readJson(request, noteSchema);
  changed(`Added a note to incident ${id}`);
  return addNote(app.settings, await findIncident(app.settings, id), note, caller.name);
});
