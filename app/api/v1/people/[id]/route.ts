import { removePerson, roleChangeSchema, setRole } from "@/lib/auth/people";
import { readJson } from "@/lib/http/body";
import { route } from "@/lib/http/route";

export const PATCH = route<{ id: string }>("admin", async ({ app, request, params, caller, changed }) => {
  const { role } = await readJson(request, roleChangeSchema);
  const person = await setRole(app.settings, params.id, role, caller.userId);
  changed(`Gave ${person.email} the role ${role}`);
  return person;
});

export const DELETE = route<{ id: string }>("admin", async ({ app, params, caller, changed }) => {
  const person = await removePerson(app.settings, params.id, caller.userId);
  changed(`Removed ${person.email}`);
  return person;
});
