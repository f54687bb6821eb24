import { newKeySchema } from "@/lib/auth/keyring";
import { makerOf } from "@/lib/auth/roles";
import { readJson } from "@/lib/http/body";
import { route } from "@/lib/http/route";

export const GET = route("admin", async ({ app }) => ({ keys: await app.keyring.listKeys() }));

export const POST = route("admin", async ({ app, request, caller, changed }) => {
  const holder = await readJson(request, newKeySchema);
  changed(`Created the ${holder.role} key "${holder.name}"${holder.service ? ` for ${holder.service}` : ""}`);
  return { ...holder, key: await app.keyring.createKey({ ...holder, madeBy: makerOf(caller) }) };
});
