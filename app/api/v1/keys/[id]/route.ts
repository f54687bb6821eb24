import { withdrawInvitationsBy } from "@/lib/auth/invitations";
import { START_UP_LINK } from "@/lib/auth/keyring";
import { Failure } from "@/lib/failure";
import { route } from "@/lib/http/route";

export const DELETE = route<{ id: string }>("admin", async ({ app, params: { id }, changed }) => {
  const key = (await app.keyring.listKeys()).find((key) => key.id === id);
  if (!key) throw new Failure(404, "There is no such key.");
  await app.keyring.revokeKey(key);
  if (key.kind === "session") await withdrawInvitationsBy(app.settings, START_UP_LINK);
  changed(key.kind === "key" ? `Revoked the ${key.role} key "${key.name}"` : "Ended a session of the start-up link");
  return key;
});
