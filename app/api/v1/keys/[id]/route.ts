import { Failure } from "@/lib/failure";
import { route } from "@/lib/http/route";

export const DELETE = route<{ id: string }>("admin", async ({ app, params: { id } }) => {
  if (!(await app.keyring.revokeKey(id))) throw new Failure(404, "There is no such key.");
  return { id };
});
