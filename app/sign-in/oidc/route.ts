import { singleSignOn } from "@/lib/auth/accounts";
import { OIDC_PROVIDER } from "@/lib/auth/provider";
import { localPath, seeOther } from "@/lib/http/redirect";
import { openRoute } from "@/lib/http/route";
import { backToSignIn } from "@/lib/http/sign-in-form";

export const GET = openRoute(async ({ app, request, query }) => {
  const next = localPath(query.get("next"));
  const body = { provider: OIDC_PROVIDER, callbackURL: app.config.publicUrl + next, errorCallbackURL: "/sign-in" };
  const started = await (await singleSignOn(app))?.api.signInSocial({
    body,
    headers: request.headers,
    asResponse: true,
  });
  if (!started?.ok) return backToSignIn("provider", next);
  return seeOther((await started.json()).url, started.headers.getSetCookie());
});
