import { z } from "zod";
import { ROLES } from "@/lib/auth/roles";
import { readJson } from "@/lib/http/body";
import { route } from "@/lib/http/route";

const NEW_KEY = z.strictObject({ name: z.string().trim().min(1, "a key needs a name").max(100), role: z.enum(ROLES) });

export const GET = route("admin", async ({ app }) => ({ keys: await app.keyring.listKeys() }));

export const POST = route("admin", async ({ app, request }) => {
  const holder = await readJson(request, NEW_KEY);
  return { ...holder, key: await app.keyring.createKey(holder) };
});
