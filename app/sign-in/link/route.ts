import { enterKeySession } from "@/lib/auth/browser-sessions";
import { invite } from "@/lib/auth/invitations";
import { START_UP_LINK } from "@/lib/auth/keyring";
import { localPath, seeOther } from "@/lib/http/redirect";
import { openRoute } from "@/lib/http/route";
import { backToSignIn } from "@/lib/http/sign-in-form";

export const GET = openRoute(async ({ app, request, query }) => {
  const session = await app.keyring.useLink(query.get("token") ?? "");
  if (!session) return backToSignIn("link");
  const needsFirstAdmin = !query.has("next") && (await app.settings.user.count()) === 0;
  const next = needsFirstAdmin
    ? await invite(app.settings, null, "admin", START_UP_LINK)
    : localPath(query.get("next"));
  return seeOther(next, await enterKeySession(app, request.headers, session));
});
