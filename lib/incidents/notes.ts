import { z } from "zod";
import { Failure } from "@/lib/failure";
import type { Settings } from "@/lib/settings/settings";
import type { Incident, Note } from "./incident";
import { readTime, timeSchema } from "./input";

export const LONGEST_NOTE = 2000;
const MOST_NOTES = 500;

export const noteSchema = z.strictObject({
  text: z.string("a note needs text").trim().min(1, "a note needs text").max(LONGEST_NOTE),
  at: timeSchema.default("now"),
});

function markEdited(settings: Settings, id: string): Promise<unknown> {
  return settings.incident.updateMany({ where: { id }, data: { editedAt: new Date() } });
}

export async function addNote(
  settings: Settings,
  incident: Incident,
  { text, at: given }: z.output<typeof noteSchema>,
  by: string,
): Promise<Note> {
  if (incident.notes.length >= MOST_NOTES) throw new Failure(409, `An incident holds at most ${MOST_NOTES} notes.`);
  const at = readTime("at", given, incident.tz);
  const { id } = await settings.incidentNote.create({ data: { incidentId: incident.id, at, by, text } });
  await markEdited(settings, incident.id);
  return { id, at, by, text };
}

/** Revisions that hold the note keep it. */
export async function removeNote(settings: Settings, incidentId: string, id: string): Promise<void> {
  const { count } = await settings.incidentNote.deleteMany({ where: { id, incidentId } });
  if (count === 0) throw new Failure(404, "There is no such note.");
  await markEdited(settings, incidentId);
}
