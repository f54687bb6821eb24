import { requireOwnPage } from "@/lib/auth/authorize";
import { may } from "@/lib/auth/roles";
import { sessionCookie } from "@/lib/auth/session-cookie";
import { readText } from "@/lib/http/body";
import { localPath, seeOther } from "@/lib/http/redirect";
import { openRoute } from "@/lib/http/route";

export const POST = openRoute(async ({ app, request }) => {
  requireOwnPage(app, request.headers);
  const form = new URLSearchParams(await readText(request));
  const key = form.get("key")?.trim() ?? "";
  const next = localPath(form.get("next"));
  const caller = await app.keyring.holderOfKey(key);
  if (!caller || !may(caller, "read")) {
    return seeOther(`/sign-in?${new URLSearchParams({ problem: caller ? "weak" : "unknown", next })}`);
  }
  return seeOther(next, sessionCookie(await app.keyring.openSession(caller, key), request));
});
