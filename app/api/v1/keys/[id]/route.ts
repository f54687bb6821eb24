import { Failure } from "@/lib/failure";
import { route } from "@/lib/http/route";

export const DELETE = route<{ id: string }>("admin", async ({ app, params: { id }, changed }) => {
  const key = (await app.keyring.listKeys()).find((key) => key.id === id);
  if (!key) throw new Failure(404, "There is no such key.");
  await app.keyring.revokeKey(id);
  changed(`Revoked the ${key.role} key "${key.name}"`);
  return key;
});
