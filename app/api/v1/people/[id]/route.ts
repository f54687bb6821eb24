import { removePerson, roleChangeSchema, setRole } from "@/lib/auth/people";
import { readJson } from "@/lib/http/body";
import { route } from "@/lib/http/route";
import { listed } from "@/lib/text/figures";

export const PATCH = route<{ id: string }>("admin", async ({ app, request, params, caller, changed }) => {
  const { role } = await readJson(request, roleChangeSchema);
  const person = await setRole(app.settings, params.id, role, caller.userId);
  changed(`Gave ${person.email} the role ${role}`);
  return person;
});

export const DELETE = route<{ id: string }>("admin", async ({ app, params, caller, changed }) => {
  const removal = await removePerson(app, params.id, caller.userId);
  const keys = listed(removal.keys.map(({ name }) => `"${name}"`));
  changed(`Removed ${removal.email}${keys && `, whose keys still work: ${keys}`}`);
  return removal;
});
