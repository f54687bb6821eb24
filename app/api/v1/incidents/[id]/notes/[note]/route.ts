import { route } from "@/lib/http/route";
import { removeNote } from "@/lib/incidents/notes";

export const DELETE = route<{ id: string; note: string }>("respond", async ({ app, changed, params: { id, note } }) => {
  await removeNote(app.settings, id, note);
  changed(`Removed a note from incident ${id}`);
  return { id: note };
});
