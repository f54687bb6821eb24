import { enterKeySession } from "@/lib/auth/browser-sessions";
import { may } from "@/lib/auth/roles";
import { limitSignIn } from "@/lib/auth/sign-in-limit";
import { localPath, seeOther } from "@/lib/http/redirect";
import { openRoute } from "@/lib/http/route";
import { backToSignIn, readForm } from "@/lib/http/sign-in-form";

export const POST = openRoute(async (call) => {
  const { app, request } = call;
  const { key = "", next } = await readForm(call);
  const caller = await limitSignIn(app.settings, request, "", () => app.keyring.holderOfKey(key.trim()));
  if (!caller || caller === "limited") return backToSignIn(caller ?? "key", next);
  if (!may(caller, "read")) return backToSignIn("weak", next);
  const session = await app.keyring.openSession(caller, key.trim());
  return seeOther(localPath(next), await enterKeySession(app, request.headers, session));
});
